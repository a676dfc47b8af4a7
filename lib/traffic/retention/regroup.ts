import { type Owed, owe } from "@/lib/base/outbox";
import { query, type Sql } from "@/lib/base/sql";
import { DAY, HOUR, iso } from "@/lib/base/time";
import { REQUEST_DIMENSIONS } from "../rollups/dimensions";
import { recountFindings } from "../rollups/findings";
import { readBuckets, replaceBuckets } from "../rollups/rollups.sql";
import { Tally } from "../rollups/tally";
import { nodeAt } from "../slices/tiling";
import { frozenBefore } from "./horizon.sql";

/** Carries merges into the frozen rollups. A split cannot be carried there, since it would need the requests. */
export async function regroupFrozen(sql: Sql, gatewayKey: number, clientIds: number[]): Promise<Owed[]> {
  const horizon = await frozenBefore(sql, gatewayKey);
  const merges = await query<{ id: number; into: number }>(
    sql,
    'SELECT id, merged_into_id AS "into" FROM client WHERE id = ANY($1) AND merged_into_id IS NOT NULL AND $2',
    [clientIds, horizon > 0],
  );
  let caused: Owed[] = [];
  for (const { id, into } of merges) {
    const days = await query<{ day: number }>(
      sql,
      "SELECT DISTINCT day FROM first_use WHERE client_id = $2 AND gateway_key = $1 AND day < $3",
      [gatewayKey, id, iso(horizon)],
    );
    for (const { day } of days) {
      const hours = { from: day, to: Math.min(day + DAY, horizon), grain: HOUR };
      const buckets = await readBuckets(sql, gatewayKey, REQUEST_DIMENSIONS, [hours]);
      for (const bucket of buckets) {
        const cells = bucket.cells.map((cell) => (cell.clientId === id ? { ...cell, clientId: into } : cell));
        bucket.cells = new Tally<(typeof cells)[number]["kind"]>().addAll(cells).cells;
      }
      await replaceBuckets(sql, gatewayKey, REQUEST_DIMENSIONS, [hours], buckets);
      const slices = [...new Set(buckets.map(({ from }) => from))].map((hour) => nodeAt(hour, HOUR));
      caused = caused.concat(await owe(sql, gatewayKey, [{ type: "counted", slices }]));
    }

    const values = [gatewayKey, id, into, iso(horizon)];
    const ofClient = "SET client_id = $3 WHERE gateway_key = $1 AND client_id = $2";
    await sql.query(`UPDATE segment ${ofClient} AND slice < $4`, values);
    await sql.query(`UPDATE connection_hour ${ofClient} AND hour < $4`, values);
    const moved = await query<{ at: number }>(
      sql,
      `UPDATE finding ${ofClient} AND opened_at < $4 RETURNING opened_at AS at`,
      values,
    );
    await recountFindings(
      sql,
      gatewayKey,
      moved.map(({ at }) => at),
    );
  }
  return caused;
}
