import { query, type Sql } from "@/lib/base/sql";

/** Before this time a gateway has rollups and findings but no requests, so nothing can be folded there again. */
export async function frozenBefore(sql: Sql, gatewayKey: number): Promise<number> {
  const text = "SELECT frozen_before AS time FROM horizon WHERE gateway_key = $1";
  return (await query<{ time: number }>(sql, text, [gatewayKey]))[0]?.time ?? 0;
}
