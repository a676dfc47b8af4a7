import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { frozenBefore } from "./retention/horizon.sql";

/**
 * Says that the logs of a range are complete, in place of whatever this voucher said before.
 * Records for a frozen time are dropped, so nothing new can be said of that.
 */
export async function vouch(sql: Sql, gatewayKey: number, voucher: string, { from, to }: Range): Promise<void> {
  await sql.query(
    `INSERT INTO coverage (gateway_key, voucher, "from", "to") VALUES ($1, $2, least(greatest($3, $5::timestamptz), $4), $4)
     ON CONFLICT (gateway_key, voucher) DO UPDATE
       SET "from" = CASE WHEN coverage."to" >= $5 THEN greatest($3, least(coverage."from", $5)) ELSE excluded."from" END, "to" = $4`,
    [gatewayKey, voucher, iso(from), iso(to), iso(await frozenBefore(sql, gatewayKey))],
  );
}

/** Cut to the range. */
export function vouchedRanges(sql: Sql, gatewayKey: number, { from, to }: Range): Promise<Range[]> {
  return query(
    sql,
    `SELECT greatest("from", $2) AS "from", least("to", $3) AS "to" FROM coverage WHERE gateway_key = $1 AND "to" > $2 AND "from" < $3`,
    [gatewayKey, iso(from), iso(to)],
  );
}
