import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import type { Finding } from "./findings";

const select = (sql: Sql, where: string, values: unknown[]): Promise<Finding[]> =>
  query(
    sql,
    `SELECT connection_id AS "connectionId", opened_at AS "openedAt", client_id AS "clientId", caller, build, kind, cause,
            blocked_at AS "blockedAt", answered, handshakes
     FROM finding WHERE gateway_key = $1 AND ${where}`,
    values,
  );

export const findingsOfConnections = (sql: Sql, gatewayKey: number, ids: number[]): Promise<Finding[]> =>
  select(sql, "connection_id = ANY($2)", [gatewayKey, ids]);

export const findingsBetweenIds = (sql: Sql, gatewayKey: number, firstId: number, lastId: number): Promise<Finding[]> =>
  select(sql, "connection_id >= $2 AND connection_id <= $3", [gatewayKey, firstId, lastId]);

export const findingsOpenedIn = (sql: Sql, gatewayKey: number, { from, to }: Range): Promise<Finding[]> =>
  select(sql, "opened_at >= $2 AND opened_at < $3", [gatewayKey, iso(from), iso(to)]);

export const blockedIn = (sql: Sql, gatewayKey: number, { from, to }: Range): Promise<Finding[]> =>
  select(sql, "blocked_at >= $2 AND blocked_at < $3", [gatewayKey, iso(from), iso(to)]);

export interface BlockedHandshakes extends Pick<Finding, "clientId" | "caller" | "build"> {
  version: string;
  /** The start of the step in which their connections opened. */
  start: number;
  count: number;
}

export function blockedHandshakesIn(
  sql: Sql,
  gatewayKey: number,
  { from, to }: Range,
  step: number,
): Promise<BlockedHandshakes[]> {
  return query(
    sql,
    `SELECT client_id AS "clientId", caller, build, answered AS version,
            date_bin($4 * interval '1 millisecond', opened_at, 'epoch') AS start, sum(handshakes) AS count
     FROM finding WHERE gateway_key = $1 AND blocked_at >= $2 AND opened_at >= $2 AND opened_at < $3 AND handshakes > 0
     GROUP BY 1, 2, 3, 4, 5`,
    [gatewayKey, iso(from), iso(to), step],
  );
}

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
    `INSERT INTO finding (gateway_key, connection_id, opened_at, client_id, caller, build, kind, cause, blocked_at, answered, handshakes)
     SELECT $1, * FROM json_to_recordset($2)
       finding("connectionId" bigint, "openedAt" timestamptz, "clientId" int, caller text, build text, kind text, cause text,
         "blockedAt" timestamptz, answered text, handshakes int)`,
    [
      gatewayKey,
      JSON.stringify(
        fresh.map((finding) => ({
          ...finding,
          openedAt: iso(finding.openedAt),
          blockedAt: finding.blockedAt && iso(finding.blockedAt),
        })),
      ),
    ],
  );
}
