import { chunks } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { splitUsage } from "./dimensions";
import type { Bucket } from "./rollups.sql";

export async function replaceFirstUses(
  sql: Sql,
  gatewayKey: number,
  { from, to }: Range,
  days: Bucket<"usage">[],
): Promise<void> {
  await sql.query("DELETE FROM first_use WHERE gateway_key = $1 AND day >= $2 AND day < $3", [
    gatewayKey,
    iso(from),
    iso(to),
  ]);
  const rows = days.flatMap(({ start, cells }) =>
    cells.map(({ clientId, value, kind: { version, role }, first }) => ({
      day: iso(start),
      client: clientId,
      ...splitUsage(value),
      version,
      working: role === "working",
      at: iso(first),
    })),
  );
  for (const batch of chunks(rows, 10_000)) {
    await sql.query(
      `INSERT INTO first_use (gateway_key, day, client_id, caller, build, version, working, at)
       SELECT $1, day, client, caller, build, version, working, min(at)
       FROM json_to_recordset($2) row(day timestamptz, client int, caller text, build text, version text, working boolean, at timestamptz)
       GROUP BY 2, 3, 4, 5, 6, 7
       ON CONFLICT ON CONSTRAINT first_use_pkey DO UPDATE SET at = least(first_use.at, excluded.at)`,
      [gatewayKey, JSON.stringify(batch)],
    );
  }
}

export function firstWorkOf(
  sql: Sql,
  gatewayKey: number,
  callers: string[],
): Promise<{ clientId: number; caller: string; build: string; version: string; at: number }[]> {
  return query(
    sql,
    `SELECT client_id AS "clientId", caller, build, version, min(at) AS at FROM first_use
     WHERE gateway_key = $1 AND caller = ANY($2) AND working GROUP BY 1, 2, 3, 4`,
    [gatewayKey, callers],
  );
}

export function buildsFirstSeen(
  sql: Sql,
  gatewayKey: number,
  clientIds: number[],
): Promise<{ clientId: number; build: string; at: number }[]> {
  return query(
    sql,
    `SELECT client_id AS "clientId", build, min(at) AS at FROM first_use
     WHERE gateway_key = $1 AND client_id = ANY($2) GROUP BY 1, 2`,
    [gatewayKey, clientIds],
  );
}
