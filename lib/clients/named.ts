import { itemAt, unique } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import { lock, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import { unwrapName } from "@/lib/protocol/client-names";
import { type Claim, newClientFor, type Rule, Rules } from "./identity";

/** A client as a person gives it: by its id, or by the name that it sends or was renamed to. */
export type Named = number | { name: string; caller?: string };

async function identityOfClient(tx: Transaction, id: number): Promise<Rule> {
  const client = await tx.client.findUnique({ where: { id } });
  const own = await tx.identity.findMany({
    where: { clientId: client?.mergedIntoId ?? id },
    orderBy: [{ caller: "asc" }, { name: "asc" }],
  });
  const identity = own.find(({ name }) => name === client?.name) ?? own[0];
  if (!identity) throw new Refusal("notFound", `There is no client ${id}.`);
  return identity;
}

const claimOf = ({ name, caller = "" }: Exclude<Named, number>): Claim => ({ name: unwrapName(name).name, caller });

/** The clients that have these names though none sends them, where that is only one. */
async function renamedTo(tx: Transaction, names: string[]): Promise<Map<string, number>> {
  const clients = await tx.client.findMany({ where: { name: { in: names }, mergedIntoId: null } });
  const alone = [...Map.groupBy(clients, ({ name }) => name).values()].filter(({ length }) => length === 1);
  return new Map(alone.flat().map(({ name, id }) => [name, id]));
}

async function createIdentities(tx: Transaction, claims: Claim[]): Promise<Rule[]> {
  const clients = await tx.client.createManyAndReturn({ data: claims.map(newClientFor), select: { id: true } });
  return tx.identity.createManyAndReturn({
    data: claims.map((claim, i) => ({ ...claim, clientId: itemAt(clients, i).id })),
  });
}

/** For each client, the identity that its traffic falls under, or will. A name not seen before becomes a client. */
export async function identitiesOf(tx: Transaction, all: Named[]): Promise<Rule[]> {
  if (all.length === 0) return [];
  await lock(tx, LOCKS.clients);
  const given = all.map((named) => (typeof named === "number" ? named : claimOf(named)));
  const names = unique(given.flatMap((each) => (typeof each === "number" ? [] : each.name)));
  const known = await tx.identity.findMany({ where: { name: { in: names } } });
  const sent = new Set(known.map(({ name }) => name));
  const renamed = await renamedTo(
    tx,
    names.filter((name) => !sent.has(name)),
  );
  const wanted = given.map((each) => (typeof each === "number" ? each : (renamed.get(each.name) ?? each)));

  const rules = new Rules(known);
  rules.add(await createIdentities(tx, rules.missingFor(wanted.filter((each) => typeof each !== "number"))));
  const byId = new Map<number, Rule>();
  for (const id of unique(wanted.filter((each) => typeof each === "number")))
    byId.set(id, await identityOfClient(tx, id));
  return wanted.map((each) => (typeof each === "number" ? byId.get(each) : rules.ruleFor(each)) as Rule);
}
