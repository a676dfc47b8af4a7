import { chunks } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { type Kinds, splitUsage } from "./dimensions";
import type { Cell } from "./tally";

type UsageCell = Cell<Kinds["usage"]>;

function firstUsesIn(cells: UsageCell[]): Map<string, UsageCell> {
  const earliest = new Map<string, UsageCell>();
  for (const cell of cells) {
    const key = `${cell.clientId}\n${cell.value}\n${cell.kind.version}\n${cell.kind.role === "working"}`;
    if (cell.first < (earliest.get(key)?.first ?? Number.POSITIVE_INFINITY)) earliest.set(key, cell);
  }
  return earliest;
}

const GIVEN = `json_to_recordset($3) given(client int, caller text, build text, version text, working boolean, at timestamptz)`;
const IS_SAME_USE = `u.gateway_key = $1 AND u.client_id = given.client AND u.caller = given.caller AND u.build = given.build
  AND u.version = given.version AND u.working = given.working`;

/** Writes what changed in a day's usage. Returns the clients of which that changes a very first use, and from when. */
export async function replaceFirstUses(
  sql: Sql,
  gatewayKey: number,
  day: number,
  former: UsageCell[],
  current: UsageCell[],
): Promise<Map<number, number>> {
  const [was, is] = [firstUsesIn(former), firstUsesIn(current)];
  const changed = new Map<number, number>();
  const steps = [
    [
      was,
      is,
      `DELETE FROM first_use WHERE ctid = ANY(ARRAY(SELECT (SELECT ctid FROM first_use u WHERE ${IS_SAME_USE} AND day = $2) FROM ${GIVEN}))`,
    ],
    [
      is,
      was,
      `INSERT INTO first_use (gateway_key, day, client_id, caller, build, version, working, at) SELECT $1, $2, * FROM ${GIVEN}`,
    ],
  ] as const;
  for (const [these, those, write] of steps) {
    const rows = [...these]
      .filter(([key, { first }]) => those.get(key)?.first !== first)
      .map(([, { clientId, value, kind, first }]) => ({
        client: clientId,
        ...splitUsage(value),
        version: kind.version,
        working: kind.role === "working",
        at: iso(first),
      }));
    for (const batch of chunks(rows, 10_000)) {
      const firsts = await query<{ client: number; at: number }>(
        sql,
        `WITH written AS (${write})
         SELECT client, min(at) AS at FROM ${GIVEN}
         WHERE (SELECT 1 FROM first_use u WHERE ${IS_SAME_USE} AND day < $2 LIMIT 1) IS NULL GROUP BY 1`,
        [gatewayKey, iso(day), JSON.stringify(batch)],
      );
      for (const { client, at } of firsts) changed.set(client, Math.min(at, changed.get(client) ?? at));
    }
  }
  return changed;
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
