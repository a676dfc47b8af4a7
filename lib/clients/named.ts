import { Refusal } from "@/lib/base/errors";
import { lock, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import type { Identity } from "@/lib/generated/prisma/client";
import { unwrapName } from "@/lib/protocol/client-names";
import { identityFor, newClientFor } from "./identity";

/** A client as a person gives it: by its id, or by the name that it sends or was renamed to. */
export type Named = number | { name: string; caller?: string };

async function identityOfClient(tx: Transaction, id: number): Promise<Identity> {
  const client = await tx.client.findUnique({ where: { id } });
  const own = await tx.identity.findMany({
    where: { clientId: client?.mergedIntoId ?? id },
    orderBy: [{ caller: "asc" }, { name: "asc" }],
  });
  const identity = own.find(({ name }) => name === client?.name) ?? own[0];
  if (!identity) throw new Refusal("notFound", `There is no client ${id}.`);
  return identity;
}

/** The identity that this client's traffic falls under, or will. A name not seen before becomes a client. */
export async function identityOf(tx: Transaction, named: Named): Promise<Identity> {
  await lock(tx, LOCKS.clients);
  if (typeof named === "number") return identityOfClient(tx, named);
  const [{ name }, caller = ""] = [unwrapName(named.name), named.caller];
  const rules = await tx.identity.findMany({ where: { name, caller: { in: [caller, ""] } } });
  const claim =
    rules.find((rule) => rule.caller === caller) ?? identityFor({ name, caller }, rules[0]?.splitByCaller ?? false);
  const known = rules.find((rule) => rule.caller === claim.caller);
  if (known) return known;

  const isSent = rules.length > 0 || (await tx.identity.findFirst({ where: { name } }));
  const renamed = isSent ? [] : await tx.client.findMany({ where: { name, mergedIntoId: null }, take: 2 });
  if (renamed[0] && renamed.length === 1) return identityOfClient(tx, renamed[0].id);
  return tx.identity.create({ data: { ...claim, client: { create: newClientFor(claim) } } });
}
