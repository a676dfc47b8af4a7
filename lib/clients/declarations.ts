import { type Actor, audited } from "@/lib/audit/chain";
import { itemAt } from "@/lib/base/collections";
import { DONE, type Parsed, type Reply } from "@/lib/base/contract";
import { readCsv } from "@/lib/base/csv";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { identitiesOf } from "./named";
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

/** Of two for one client and caller, the later stands. */
async function replaceDeclarations(tx: Transaction, gatewayKey: number | null, all: DeclaredClient[]): Promise<void> {
  const identities = await identitiesOf(tx, all);
  const rows = all.map(({ caller = null, owner, sdk, cadence }, i) => ({
    owner,
    declaration: { clientId: itemAt(identities, i).clientId, caller, gatewayKey, sdk, cadence },
  }));
  const keyOf = ({ clientId, caller }: { clientId: number; caller: string | null }): string =>
    `${clientId} ${caller ?? ""}`;
  const fresh = new Map(rows.map(({ declaration }) => [keyOf(declaration), declaration]));
  const replaced = (await tx.declaration.findMany({ where: { gatewayKey } })).filter((each) => fresh.has(keyOf(each)));
  await tx.declaration.deleteMany({ where: { id: { in: replaced.map(({ id }) => id) } } });
  await tx.declaration.createMany({ data: [...fresh.values()] });

  const owners = new Map(rows.flatMap(({ owner, declaration }) => (owner ? [[declaration.clientId, owner]] : [])));
  await tx.$executeRaw`UPDATE client SET owner = given.owner
    FROM unnest(${[...owners.keys()]}::int[], ${[...owners.values()]}::text[]) given(id, owner) WHERE client.id = given.id`;
}

export function declare(
  actor: Actor,
  { gateway: gatewayId, clients = [], csv }: Parsed<typeof declareClients>["body"],
): Promise<{ declared: number }> {
  const all = [...clients, ...(csv === undefined ? [] : readDeclarationsCsv(csv))];
  if (all.length === 0) throw new Refusal("invalid", "There is no client to declare.");
  return audited(actor, async (tx, audit) => {
    const gatewayKey = gatewayId ? (await tx.gateway.findUnique({ where: { id: gatewayId } }))?.key : null;
    if (gatewayKey === undefined) throw new Refusal("notFound", `There is no gateway ${gatewayId}.`);
    await replaceDeclarations(tx, gatewayKey, all);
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
