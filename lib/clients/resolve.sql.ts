import { compareText, itemAt, unique } from "@/lib/base/collections";
import { inTransaction, LOCKS, query, type Sql } from "@/lib/base/sql";
import { type Claim, claimKey, newClientFor, OVERFLOW, type Rule, Rules } from "./identity";

export const MAX_CLIENTS_PER_GATEWAY = 10_000;

async function rulesFor(sql: Sql, claims: Claim[]): Promise<Rules> {
  const wanted = [...claims, ...unique(claims.map(({ name }) => name)).map((name) => ({ name, caller: "" })), OVERFLOW];
  return new Rules(
    await query<Rule>(
      sql,
      `SELECT name, caller, client_id AS "clientId", split_by_caller AS "splitByCaller"
       FROM identity JOIN unnest($1::text[], $2::text[]) wanted(name, caller) USING (name, caller)`,
      [wanted.map(({ name }) => name), wanted.map(({ caller }) => caller)],
    ),
  );
}

async function createMissing(sql: Sql, gatewayKey: number, claims: Claim[]): Promise<void> {
  await sql.query("SELECT pg_advisory_xact_lock($1, 0)", [LOCKS.clients]);
  const rules = await rulesFor(sql, claims);
  const missing = rules.missingFor(claims).sort((a, b) => compareText(claimKey(a), claimKey(b)));
  const counted = await query<{ count: number }>(sql, "SELECT count(*) FROM client WHERE seen_first_on = $1", [
    gatewayKey,
  ]);
  const created = missing.slice(0, Math.max(0, MAX_CLIENTS_PER_GATEWAY - itemAt(counted, 0).count));
  if (created.length < missing.length && !rules.clientOf(OVERFLOW)) created.push(OVERFLOW);

  await sql.query(
    `WITH new AS MATERIALIZED (
       SELECT nextval('client_id_seq') AS id, * FROM json_to_recordset($2) new(name text, caller text, client json)
     ), clients AS (
       INSERT INTO client (id, name, caller, seen_first_on) SELECT id, client->>'name', client->>'caller', $1 FROM new
     )
     INSERT INTO identity (name, caller, client_id) SELECT name, caller, id FROM new`,
    [gatewayKey, JSON.stringify(created.map((identity) => ({ ...identity, client: newClientFor(identity) })))],
  );
}

/** The client of each claim, in order. Creates those not seen before, in a transaction of its own. */
export async function resolveClients(connection: Sql, gatewayKey: number, claims: Claim[]): Promise<number[]> {
  const known = await rulesFor(connection, claims);
  const clientIds = claims.map((claim) => known.clientOf(claim));
  if (clientIds.every((id) => id !== undefined)) return clientIds;

  return inTransaction(connection, async () => {
    await createMissing(connection, gatewayKey, claims);
    const rules = await rulesFor(connection, claims);
    return claims.map((claim) => {
      const clientId = rules.clientOf(claim) ?? rules.clientOf(OVERFLOW);
      if (clientId === undefined) throw new Error("A claim has neither a client nor the overflow row");
      return clientId;
    });
  });
}
