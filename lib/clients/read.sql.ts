import { Refusal } from "@/lib/base/errors";
import { pool, query, type Sql } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import type { Client, ClientWithIdentities } from "./schemas";

type Row = Omit<Client, "approvedFallback"> & { reason: string | null; reviewAt: number | null };

async function selectClients(sql: Sql, clause: string, values: unknown[]): Promise<Client[]> {
  const rows = await query<Row>(
    sql,
    `SELECT id, name, caller, owner, labels, expected_version AS "expectedVersion",
            fallback_reason AS reason, fallback_review_at AS "reviewAt"
     FROM client ${clause}`,
    values,
  );
  return rows.map(({ id, name, caller, owner, labels, expectedVersion, reason, reviewAt }) => ({
    id,
    name,
    caller,
    owner,
    labels,
    expectedVersion,
    approvedFallback: reason !== null && reviewAt !== null ? { reason, reviewAt: iso(reviewAt) } : null,
  }));
}

export async function clientsById(ids: Iterable<number>, sql: Sql = pool()): Promise<Map<number, Client>> {
  const clients = await selectClients(sql, "WHERE id = ANY($1)", [[...ids]]);
  return new Map(clients.map((client) => [client.id, client]));
}

export const clientsLabelled = (label: string): Promise<Client[]> =>
  selectClients(pool(), "WHERE labels ? $1", [label]);

/** Those of the clients that others were merged into. */
export const mergedAmong = (ids: number[]): Promise<Client[]> =>
  selectClients(pool(), "WHERE id = ANY($1) AND id IN (SELECT merged_into_id FROM client)", [ids]);

export const clientsWithExpectation = (sql: Sql): Promise<Client[]> =>
  selectClients(sql, "WHERE expected_version IS NOT NULL", []);

export const clientsMatching = (search: string = ""): Promise<Client[]> =>
  selectClients(
    pool(),
    `WHERE merged_into_id IS NULL AND strpos(lower(concat(name, ' ', caller)), lower($1)) > 0
     ORDER BY lower(name), caller LIMIT 50`,
    [search],
  );

export async function readClient(id: number): Promise<ClientWithIdentities> {
  const successor = "WHERE id = (SELECT coalesce(merged_into_id, id) FROM client WHERE id = $1)";
  const [client] = await selectClients(pool(), successor, [id]);
  if (!client) throw new Refusal("notFound", `There is no client ${id}.`);
  const identities = await query<ClientWithIdentities["identities"][number]>(
    pool(),
    "SELECT name, nullif(caller, '') AS caller FROM identity WHERE client_id = $1 ORDER BY 1, 2",
    [client.id],
  );
  return { ...client, identities };
}
