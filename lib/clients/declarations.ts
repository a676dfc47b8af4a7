import { parse } from "csv-parse/sync";
import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Parsed, type Reply } from "@/lib/base/contract";
import { findCsvHeader, headingOf } from "@/lib/base/csv-header";
import { messageOf, Refusal } from "@/lib/base/errors";
import { lock, prisma, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import { unwrapName } from "@/lib/protocol/client-names";
import { identityFor, newClientFor } from "./identity";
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

export function readDeclarationsCsv(text: string): DeclaredClient[] {
  const header = findCsvHeader(text, HEADINGS.name);
  if (!header)
    throw new Refusal(
      "unreadable",
      "No header row with a name column was found. The columns are: name, caller, owner, SDK, how often.",
    );
  let rows: { record: string[]; info: { lines: number } }[];
  try {
    const options = {
      bom: true,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
      info: true,
    };
    rows = parse(text, {
      ...options,
      delimiter: header.delimiter,
      from_line: header.line,
      record_delimiter: ["\r\n", "\n", "\r"],
    }) as unknown as typeof rows;
  } catch (error) {
    throw new Refusal("unreadable", `This is not valid CSV. ${messageOf(error)}`);
  }

  const headings = rows.shift()?.record.map(headingOf) ?? [];
  const columns = Object.entries(HEADINGS).map(
    ([field, pattern]) => [field, headings.findIndex((heading) => pattern.test(heading))] as const,
  );
  if (rows.length > MAX_DECLARED_AT_ONCE)
    throw new Refusal("tooLarge", `Declare at most ${MAX_DECLARED_AT_ONCE} clients at once.`);
  return rows
    .filter(({ record }) => record.map(headingOf).join() !== headings.join())
    .map(({ record, info }) => {
      if (record.slice(headings.length).some(Boolean))
        throw new Refusal(
          "invalid",
          `Line ${info.lines} has more cells than the header. Quote cells that hold the separator.`,
        );
      const parsed = declaredClient.safeParse(
        Object.fromEntries(columns.map(([field, column]) => [field, record[column] || undefined])),
      );
      if (parsed.success) return parsed.data;
      const [issue] = parsed.error.issues;
      throw new Refusal(
        "invalid",
        `Line ${info.lines}, ${issue?.path.join()}: ${issue?.code === "invalid_type" ? "is empty" : issue?.message}. Nothing was declared.`,
      );
    });
}

/** The client that this name's traffic belongs to, or will. */
async function clientFor(tx: Transaction, { name: declared, caller = "" }: DeclaredClient): Promise<number> {
  const { name } = unwrapName(declared);
  const rules = await tx.identity.findMany({ where: { name, caller: { in: [caller, ""] } } });
  const identity =
    rules.find((rule) => rule.caller === caller) ?? identityFor({ name, caller }, rules[0]?.splitByCaller ?? false);
  const known = rules.find((rule) => rule.caller === identity.caller);
  return (
    known?.clientId ??
    (await tx.client.create({ data: { ...newClientFor(identity), identities: { create: identity } } })).id
  );
}

export function declare(
  actor: Actor,
  { gateway: gatewayId, clients = [], csv }: Parsed<typeof declareClients>["body"],
): Promise<{ declared: number }> {
  const all = [...clients, ...(csv === undefined ? [] : readDeclarationsCsv(csv))];
  if (all.length === 0) throw new Refusal("invalid", "There is no client to declare.");
  return audited(actor, async (tx, audit) => {
    await lock(tx, LOCKS.clients);
    const gatewayKey = gatewayId ? (await tx.gateway.findUnique({ where: { id: gatewayId } }))?.key : null;
    if (gatewayKey === undefined) throw new Refusal("notFound", `There is no gateway ${gatewayId}.`);
    for (const declared of all) {
      const { caller = null, owner, sdk, cadence } = declared;
      const subject = { clientId: await clientFor(tx, declared), caller, gatewayKey };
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
