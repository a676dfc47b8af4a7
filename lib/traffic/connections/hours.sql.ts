import { query, type Sql } from "@/lib/base/sql";
import { HOUR, hourOf, iso, type Range } from "@/lib/base/time";
import type { Folded } from "../blocks/codec";
import { foldedBlocksIn, readFoldedBlocks } from "../blocks/read.sql";
import { firstIdAt } from "./connection";

/*
 * How much each connection did in each hour, which only its page asks. A row per slice would be nearly one per
 * request on a busy gateway. So these alone are amended, by the difference between a slice's old and new requests,
 * in the transaction that replaces them.
 */

export interface Totals {
  calls: number;
  lastAt: number;
}

interface Amendment {
  id: number;
  hour: number;
  client: number;
  requests: number;
  calls: number;
  /** Milliseconds into the hour, or -1 with no request. */
  last: number;
}

function amendmentsBetween(former: Folded[], current: Folded[], clientIds: ReadonlyMap<number, number>): Amendment[] {
  const byHour = new Map<number, Map<number, Amendment>>();
  const note = (requests: Folded[], sign: 1 | -1): void => {
    for (const { sighting, attribution } of requests) {
      const id = attribution?.connectionId;
      if (id === undefined) continue;
      const hour = hourOf(sighting.time);
      const create = (): Amendment => ({ id, hour, client: clientIds.get(id) ?? 0, requests: 0, calls: 0, last: -1 });
      const row = byHour.getOrInsertComputed(hour, () => new Map()).getOrInsertComputed(id, create);
      row.requests += sign;
      if (attribution?.role === "working") row.calls += sign;
      if (sign > 0) row.last = Math.max(row.last, sighting.time - hour);
    }
  };
  note(former, -1);
  note(current, 1);
  return [...byHour.values()].flatMap((ofHour) => [...ofHour.values()]);
}

/** For connections that have left the window, and whose last request therefore lies before it. */
async function findLastRequests(sql: Sql, gatewayKey: number, ids: Set<number>, before: number): Promise<void> {
  const hour = hourOf(before);
  const found = new Map<number, number>();
  for (const block of (await foldedBlocksIn(sql, gatewayKey, { from: hour, to: before })).reverse()) {
    if (found.size === ids.size && block.lastAt < Math.min(...found.values())) break;
    for (const { sighting, attribution } of await readFoldedBlocks(sql, [block])) {
      const id = attribution?.connectionId;
      if (id !== undefined && ids.has(id)) found.set(id, Math.max(found.get(id) ?? 0, sighting.time));
    }
  }
  await sql.query(
    `UPDATE connection_hour SET last_offset = found.last FROM unnest($3::bigint[], $4::int[]) found(id, last)
     WHERE gateway_key = $1 AND hour = $2 AND connection_id = ANY($3) AND connection_id = found.id`,
    [gatewayKey, iso(hour), [...found.keys()], [...found.values()].map((time) => time - hour)],
  );
}

/** @param clientIds The client of each connection that the current requests belong to. */
export async function amendHours(
  sql: Sql,
  gatewayKey: number,
  window: Range,
  { former, current }: Record<"former" | "current", Folded[]>,
  clientIds: ReadonlyMap<number, number>,
): Promise<void> {
  const amendments = amendmentsBetween(former, current, clientIds);
  if (amendments.length === 0) return;

  const left = await query<{ id: number; hour: number; requests: number }>(
    sql,
    `WITH amended AS (
       INSERT INTO connection_hour AS h (gateway_key, connection_id, hour, client_id, requests, calls, last_offset)
       SELECT $1, id, to_timestamp(hour / 1000), client, requests, calls, last
       FROM json_to_recordset($2) row(id bigint, hour bigint, client int, requests int, calls int, last int)
       ON CONFLICT (gateway_key, connection_id, hour) DO UPDATE SET
         client_id = coalesce(nullif(excluded.client_id, 0), h.client_id),
         requests = h.requests + excluded.requests,
         calls = h.calls + excluded.calls,
         last_offset = CASE WHEN h.hour + h.last_offset * interval '1 millisecond' >= $3 THEN h.last_offset ELSE excluded.last_offset END
       WHERE excluded.requests <> 0 OR excluded.calls <> 0 OR excluded.client_id <> h.client_id
         OR excluded.last_offset <> h.last_offset AND h.hour + h.last_offset * interval '1 millisecond' < $3
       RETURNING connection_id AS id, hour, requests, last_offset)
     SELECT id, hour, requests FROM amended WHERE last_offset < 0`,
    [gatewayKey, JSON.stringify(amendments), iso(window.to)],
  );
  if (left.length === 0) return;
  await sql.query("DELETE FROM connection_hour WHERE gateway_key = $1 AND connection_id = ANY($2) AND requests = 0", [
    gatewayKey,
    left.map(({ id }) => id),
  ]);
  const earlier = new Set(left.filter(({ requests }) => requests > 0).map(({ id }) => id));
  if (earlier.size > 0) await findLastRequests(sql, gatewayKey, earlier, window.from);
}

export async function totalsOf(sql: Sql, gatewayKey: number, ids: number[]): Promise<Map<number, Totals>> {
  const rows = await query<Totals & { id: number }>(
    sql,
    `SELECT connection_id AS id, sum(calls) AS calls, max(hour + last_offset * interval '1 millisecond') AS "lastAt"
     FROM connection_hour WHERE gateway_key = $1 AND connection_id = ANY($2) GROUP BY 1`,
    [gatewayKey, ids],
  );
  return new Map(rows.map(({ id, ...totals }) => [id, totals]));
}

/** The connections of a client that were active in the range, most recently active first. */
export async function connectionIdsOfClient(
  sql: Sql,
  gatewayKey: number,
  clientId: number,
  range: Range,
  limit: number,
): Promise<number[]> {
  const rows = await query<{ id: number }>(
    sql,
    `SELECT connection_id AS id FROM connection_hour
     WHERE client_id = $2 AND gateway_key = $1 AND hour > $3 AND hour < $4 AND connection_id < $5
     ORDER BY hour DESC, connection_id DESC LIMIT $6`,
    [gatewayKey, clientId, iso(range.from - HOUR), iso(range.to), firstIdAt(range.to), limit],
  );
  return [...new Set(rows.map(({ id }) => id))];
}
