import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { revisionsOf } from "@/lib/gateways/find";
import { ServedHistory, type Sign } from "./served";

export async function replaceSigns(sql: Sql, gatewayKey: number, { from, to }: Range, signs: Sign[]): Promise<void> {
  await sql.query("DELETE FROM served_sign WHERE gateway_key = $1 AND at >= $2 AND at < $3", [
    gatewayKey,
    iso(from),
    iso(to),
  ]);
  await sql.query(
    `INSERT INTO served_sign (gateway_key, at, version, served)
     SELECT $1, * FROM json_to_recordset($2) sign(at timestamptz, version text, served boolean)`,
    [gatewayKey, JSON.stringify(signs.map((sign) => ({ ...sign, at: iso(sign.at) })))],
  );
}

export async function servedHistoryOf(sql: Sql, gatewayKey: number): Promise<ServedHistory> {
  const signs = await query<Sign>(
    sql,
    `SELECT at, version, served FROM (
       SELECT *, lag(served) OVER (PARTITION BY version ORDER BY at) AS before FROM served_sign WHERE gateway_key = $1
     ) sign WHERE before IS DISTINCT FROM served ORDER BY at`,
    [gatewayKey],
  );
  return new ServedHistory(await revisionsOf(sql, gatewayKey), signs);
}
