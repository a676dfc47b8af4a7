import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Parsed, type Reply } from "@/lib/base/contract";
import { readCsv } from "@/lib/base/csv";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { identityOf } from "./named";
import {
  type DeclaredClient,
  type declareClients,
  declaredClient,
  type listDeclarations,
  MAX_DECLARED_AT_ONCE,
} from "./schemas";

const HEADINGS: Record<keyof DeclaredClient, RegExp> = {
  name: /^(client([ _-]?name)?|name)$/,
  caller: /^caller$/,
  owner: /^owner$/,
  sdk: /^sdk$/,
  cadence: /^(how[ _-]?often|cadence|frequency)$/,
};

export const readDeclarationsCsv = (text: string): DeclaredClient[] =>
  readCsv(text, {
    headings: HEADINGS,
    columns: "name, caller, owner, SDK, how often",
    row: declaredClient,
    maxRows: MAX_DECLARED_AT_ONCE,
  }).map(({ line: _, ...client }) => client);

export function declare(
  actor: Actor,
  { gateway: gatewayId, clients = [], csv }: Parsed<typeof declareClients>["body"],
): Promise<{ declared: number }> {
  const all = [...clients, ...(csv === undefined ? [] : readDeclarationsCsv(csv))];
  if (all.length === 0) throw new Refusal("invalid", "There is no client to declare.");
  return audited(actor, async (tx, audit) => {
    const gatewayKey = gatewayId ? (await tx.gateway.findUnique({ where: { id: gatewayId } }))?.key : null;
    if (gatewayKey === undefined) throw new Refusal("notFound", `There is no gateway ${gatewayId}.`);
    for (const declared of all) {
      const { caller = null, owner, sdk, cadence } = declared;
      const subject = { clientId: (await identityOf(tx, declared)).clientId, caller, gatewayKey };
      await tx.declaration.deleteMany({ where: subject });
      await tx.declaration.create({ data: { ...subject, sdk, cadence } });
      if (owner) await tx.client.update({ where: { id: subject.clientId }, data: { owner } });
    }
    audit("client.declare", "clients", { gateway: gatewayId, clients: all });
    return { declared: all.length };
  });
}

export function undeclare(actor: Actor, id: number): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    const found = await tx.declaration.findUnique({ where: { id }, include: { client: true } });
    if (!found) throw new Refusal("notFound", "There is no such declaration.");
    await tx.declaration.delete({ where: { id } });
    audit("client.undeclare", `client:${found.clientId}`, { name: found.client.name, caller: found.caller });
    return DONE;
  });
}

/** With a gateway, those that are expected on it. */
export async function declarationsOn(gatewayKey?: number): Promise<Reply<typeof listDeclarations>["declarations"]> {
  const rows = await prisma().declaration.findMany({
    where: gatewayKey === undefined ? {} : { OR: [{ gatewayKey }, { gatewayKey: null }] },
    include: { client: true, gateway: { select: { id: true } } },
    orderBy: { id: "asc" },
  });
  return rows.map(({ id, clientId, client, caller, gateway, sdk, cadence }) => ({
    id,
    clientId,
    name: client.name,
    owner: client.owner,
    caller,
    gateway: gateway?.id ?? null,
    sdk,
    cadence,
  }));
}
