import { unique } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { revisionsOf } from "@/lib/gateways/find";
import { difference } from "../difference";
import { ServedHistory, type Sign, turnsAmong } from "./served";

async function servedBefore(sql: Sql, gatewayKey: number, versions: string[], time: number): Promise<string[]> {
  const last = "SELECT max(at) FROM served_sign WHERE gateway_key = $1 AND version = asked AND at < $3 AND served";
  const rows = await query<{ asked: string }>(
    sql,
    `SELECT asked FROM unnest($2::text[]) asked WHERE (${last} = true) > coalesce((${last} = false), '-infinity')`,
    [gatewayKey, versions, iso(time)],
  );
  return rows.map(({ asked }) => asked);
}

/** Returns the time from which this changes what the gateway is taken to have served, if it does. */
export async function replaceSigns(
  sql: Sql,
  gatewayKey: number,
  { from, to }: Range,
  signs: Sign[],
): Promise<number | undefined> {
  const former = await query<Sign>(
    sql,
    `WITH former AS (DELETE FROM served_sign WHERE gateway_key = $1 AND at >= $2 AND at < $3 RETURNING at, version, served)
     SELECT * FROM former`,
    [gatewayKey, iso(from), iso(to)],
  );
  await sql.query(
    `INSERT INTO served_sign (gateway_key, at, version, served)
     SELECT $1, * FROM json_to_recordset($2) sign(at timestamptz, version text, served boolean)`,
    [gatewayKey, JSON.stringify(signs.map((sign) => ({ ...sign, at: iso(sign.at) })))],
  );
  const before = await servedBefore(sql, gatewayKey, unique(former.concat(signs).map(({ version }) => version)), from);
  const { stale, fresh } = difference(turnsAmong(former, before), turnsAmong(signs, before), JSON.stringify);
  return stale.concat(fresh).sort((a, b) => a.at - b.at)[0]?.at;
}

/** Hops along the index from each turn to the next, so the signs in between cost nothing. */
export async function servedHistoryOf(sql: Sql, gatewayKey: number): Promise<ServedHistory> {
  const signs = await query<Sign>(
    sql,
    `WITH RECURSIVE seen(version) AS (
       SELECT min(version) FROM served_sign WHERE gateway_key = $1
       UNION ALL
       SELECT (SELECT min(version) FROM served_sign WHERE gateway_key = $1 AND version > seen.version)
       FROM seen WHERE version IS NOT NULL
     ), turn(version, served, at) AS (
       SELECT version, false, '-infinity'::timestamptz FROM seen
       UNION ALL
       SELECT version, NOT served, (
         SELECT min(at) FROM served_sign
         WHERE gateway_key = $1 AND version = turn.version AND served = (NOT turn.served) AND at > turn.at)::timestamptz
       FROM turn WHERE at IS NOT NULL
     )
     SELECT at, version, served FROM turn WHERE isfinite(at) ORDER BY at, version`,
    [gatewayKey],
  );
  return new ServedHistory(await revisionsOf(sql, gatewayKey), signs);
}
