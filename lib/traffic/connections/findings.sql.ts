import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import type { Finding } from "./findings";

const select = (sql: Sql, where: string, values: unknown[]): Promise<Finding[]> =>
  query(
    sql,
    `SELECT connection_id AS "connectionId", opened_at AS "openedAt", client_id AS "clientId", build, kind, cause
     FROM finding WHERE gateway_key = $1 AND ${where}`,
    values,
  );

export const findingsOfConnections = (sql: Sql, gatewayKey: number, ids: number[]): Promise<Finding[]> =>
  select(sql, "connection_id = ANY($2)", [gatewayKey, ids]);

export const findingsBetweenIds = (sql: Sql, gatewayKey: number, firstId: number, lastId: number): Promise<Finding[]> =>
  select(sql, "connection_id >= $2 AND connection_id <= $3", [gatewayKey, firstId, lastId]);

export const findingsOpenedIn = (sql: Sql, gatewayKey: number, { from, to }: Range): Promise<Finding[]> =>
  select(sql, "opened_at >= $2 AND opened_at < $3", [gatewayKey, iso(from), iso(to)]);

export function latestFindings(
  sql: Sql,
  gatewayKey: number,
  filter: Range & { clientId: number; kind: string; limit: number },
): Promise<Finding[]> {
  return select(
    sql,
    "client_id = $2 AND kind = $3 AND opened_at >= $4 AND opened_at < $5 ORDER BY connection_id DESC LIMIT $6",
    [gatewayKey, filter.clientId, filter.kind, iso(filter.from), iso(filter.to), filter.limit],
  );
}

export async function replaceFindings(sql: Sql, gatewayKey: number, stale: Finding[], fresh: Finding[]): Promise<void> {
  await sql.query(
    `DELETE FROM finding f USING unnest($2::bigint[], $3::text[]) stale(id, kind)
     WHERE f.gateway_key = $1 AND f.connection_id = stale.id AND f.kind = stale.kind`,
    [gatewayKey, stale.map(({ connectionId }) => connectionId), stale.map(({ kind }) => kind)],
  );
  await sql.query(
    `INSERT INTO finding (gateway_key, connection_id, opened_at, client_id, build, kind, cause)
     SELECT $1, * FROM json_to_recordset($2)
       finding("connectionId" bigint, "openedAt" timestamptz, "clientId" int, build text, kind text, cause text)`,
    [gatewayKey, JSON.stringify(fresh.map((finding) => ({ ...finding, openedAt: iso(finding.openedAt) })))],
  );
}
