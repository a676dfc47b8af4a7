import { pool, query } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import type { Kinds } from "@/lib/traffic/rollups/dimensions";
import type { Cell } from "@/lib/traffic/rollups/tally";

/** Rollups count a connection when it opened, which may be days before a change cut it off. */
export const countBlockedIn = (gatewayKey: number, { from, to }: Range): Promise<Cell<Kinds["finding"]>[]> =>
  query(
    pool(),
    `SELECT client_id AS "clientId", '' AS value, json_build_object('kind', kind, 'cause', cause) AS kind,
            count(*) AS count, min(blocked_at) AS first, max(blocked_at) AS last
     FROM finding WHERE gateway_key = $1 AND blocked_at >= $2 AND blocked_at < $3 GROUP BY client_id, finding.kind, cause`,
    [gatewayKey, iso(from), iso(to)],
  );
