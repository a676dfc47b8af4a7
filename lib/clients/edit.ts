import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { announce } from "@/lib/base/outbox";
import { lock, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import type { Client } from "@/lib/generated/prisma/client";
import { newClientFor } from "./identity";
import { clientTitle, type splitClient, type updateClient } from "./schemas";

async function liveClient(tx: Transaction, id: number): Promise<Client> {
  const client = await tx.client.findUnique({ where: { id } });
  if (!client) throw new Refusal("notFound", `There is no client ${id}.`);
  if (client.mergedIntoId)
    throw new Refusal("conflict", `${client.name} was merged into client ${client.mergedIntoId}.`);
  return client;
}

export function edit(actor: Actor, id: number, changes: Parsed<typeof updateClient>["body"]): Promise<void> {
  const { approvedFallback, ...plain } = changes;
  const fallback = approvedFallback !== undefined && {
    fallbackReason: approvedFallback?.reason ?? null,
    fallbackReviewAt: approvedFallback && new Date(approvedFallback.reviewAt),
  };
  return audited(actor, async (tx, audit) => {
    const before = await liveClient(tx, id);
    const after = await tx.client.update({ where: { id }, data: { ...plain, ...fallback } });
    const changed = (Object.keys(after) as (keyof Client)[]).filter(
      (field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]),
    );
    if (changed.length === 0) return;
    const pick = (client: Client): object => Object.fromEntries(changed.map((field) => [field, client[field]]));
    audit("client.update", `client:${id}`, { before: pick(before), after: pick(after) });
    if (changed.includes("expectedVersion") || changed.includes("fallbackReviewAt")) {
      await announce(tx, { type: "judge", clientId: id });
    }
  });
}

export function merge(actor: Actor, id: number, intoId: number): Promise<void> {
  if (id === intoId) throw new Refusal("invalid", "A client cannot be merged into itself.");
  return audited(actor, async (tx, audit) => {
    await lock(tx, LOCKS.clients);
    const [from, into] = [await liveClient(tx, id), await liveClient(tx, intoId)];
    await tx.identity.updateMany({ where: { clientId: id }, data: { clientId: intoId } });
    await tx.declaration.updateMany({ where: { clientId: id }, data: { clientId: intoId } });
    await tx.client.updateMany({ where: { OR: [{ id }, { mergedIntoId: id }] }, data: { mergedIntoId: intoId } });
    await tx.client.update({
      where: { id: intoId },
      data: { owner: into.owner ?? from.owner, labels: { ...(from.labels as object), ...(into.labels as object) } },
    });
    audit("client.merge", `client:${intoId}`, { merged: clientTitle(from), mergedId: id, into: clientTitle(into) });
    await announce(tx, { type: "clientsRegrouped", clientIds: [id] });
  });
}

export function split(actor: Actor, id: number, request: Parsed<typeof splitClient>["body"]): Promise<void> {
  const part = { name: request.name, caller: request.caller ?? "" };
  return audited(actor, async (tx, audit) => {
    await lock(tx, LOCKS.clients);
    const client = await liveClient(tx, id);
    const own = await tx.identity.findMany({ where: { clientId: id } });
    const exact = await tx.identity.findUnique({ where: { name_caller: part } });
    const general = own.find(({ name, caller }) => name === part.name && caller === "");
    if (request.eachCaller ? !general : exact ? exact.clientId !== id : !general) {
      throw new Refusal("invalid", `${clientTitle(newClientFor(part))} is no part of ${clientTitle(client)}.`);
    }

    if (request.eachCaller) {
      await tx.identity.updateMany({ where: { name: part.name, caller: "" }, data: { splitByCaller: true } });
    } else {
      if (exact && own.length === 1) throw new Refusal("conflict", `That is all there is of ${clientTitle(client)}.`);
      const { id: clientId } = await tx.client.create({ data: newClientFor(part) });
      await tx.identity.upsert({ where: { name_caller: part }, create: { ...part, clientId }, update: { clientId } });
    }
    audit("client.split", `client:${id}`, { client: clientTitle(client), ...request });
    await announce(tx, { type: "clientsRegrouped", clientIds: [id] });
  });
}
