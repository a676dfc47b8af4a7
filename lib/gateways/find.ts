import { Refusal } from "@/lib/base/errors";
import { pool, query, type Sql } from "@/lib/base/sql";

export interface GatewayRef {
  id: string;
  key: number;
  driver: string;
}

export interface Revision {
  since: number;
  supportedVersions: string[];
}

export async function findGateway(id: string): Promise<GatewayRef> {
  const [found] = await query<GatewayRef>(pool(), "SELECT id, key, driver FROM gateway WHERE id = $1", [id]);
  if (!found) throw new Refusal("notFound", `There is no gateway ${id}. Upload its logs, or register it.`);
  return found;
}

export const allGateways = (): Promise<GatewayRef[]> =>
  query(pool(), "SELECT id, key, driver FROM gateway ORDER BY id");

/** Oldest first. */
export function revisionsOf(sql: Sql, gatewayKey: number): Promise<Revision[]> {
  return query(
    sql,
    `SELECT since, supported_versions AS "supportedVersions" FROM revision WHERE gateway_key = $1 ORDER BY since`,
    [gatewayKey],
  );
}
