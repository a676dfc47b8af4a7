import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed, Reply } from "@/lib/base/contract";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { ensureGateway } from "@/lib/gateways/register";
import { appendColumns, settle } from "@/lib/traffic/append";
import { toColumns } from "@/lib/traffic/blocks/codec";
import type { Columns } from "@/lib/traffic/blocks/schemas";
import { frozenBefore } from "@/lib/traffic/retention/horizon.sql";
import { Batcher } from "./batcher";
import type { Bytes } from "./envelopes/decompress";
import { readFile } from "./read-file";
import { emptyReceipt, hasGatewayLogs, type Receipt } from "./receipt";
import { type IngestActor, requireMaySend, rulesFor } from "./rules";
import { type finishUpload, type ingestFile, type listUploads, receiptSchema, type UploadQuery } from "./schemas";

/** An upload is audited once, before any of it is stored. */
export function start(actor: Actor, name: string): Promise<{ id: string }> {
  return audited(actor, async (tx, audit) => {
    const { id } = await tx.upload.create({ data: { name, uploadedBy: actor.name } });
    audit("upload.start", `upload:${id}`, { name });
    return { id };
  });
}

async function store(actor: Actor, gateway: string, columns: Columns): Promise<void> {
  await appendColumns((await ensureGateway(actor, gateway)).key, columns);
}

type Outcome = Parsed<typeof finishUpload>["body"];

const notOpen = (): Refusal => new Refusal("notFound", "There is no such upload, or it is finished.");

export async function addColumns(
  actor: IngestActor,
  uploadId: string,
  gateway: string,
  columns: Columns,
): Promise<void> {
  requireMaySend(actor, gateway);
  if (!(await prisma().upload.findUnique({ where: { id: uploadId, finishedAt: null } }))) throw notOpen();
  await store(actor, gateway, columns);
}

export async function storeGatewayUpdates({ gatewayUpdates }: Receipt): Promise<void> {
  const data = gatewayUpdates.map(({ gateway, at, by }) => ({ gatewayId: gateway, at, by }));
  if (data.length > 0) await prisma().gatewayUpdate.createMany({ data, skipDuplicates: true });
}

function declaredRange({ coversFrom: from, coversTo: to }: UploadQuery): Range | undefined {
  if (from === undefined && to === undefined) return undefined;
  if (from === undefined || to === undefined || from >= to)
    throw new Refusal("invalid", "The range that an upload covers needs a start, and an end after it.");
  return { from, to: Math.min(to, Date.now()) };
}

/** An upload with unreadable parts is not complete, and an empty one is what a failed export leaves. */
function gatewayVouchedFor({ receipt, failure }: Outcome, given: string | undefined): string | undefined {
  if (failure !== undefined || receipt.rejected > 0) return undefined;
  return hasGatewayLogs(receipt)
    ? receipt.gateways.find((id) => id === given || receipt.gateways.length === 1)
    : undefined;
}

export async function finish(actor: IngestActor, id: string, outcome: Outcome, query: UploadQuery): Promise<Receipt> {
  const updated = outcome.receipt.gatewayUpdates.map(({ gateway }) => gateway);
  for (const gateway of [query.gateway, ...outcome.receipt.gateways, ...updated]) requireMaySend(actor, gateway);
  const range = declaredRange(query);
  const vouchedId = range && gatewayVouchedFor(outcome, query.gateway);
  const gateways = await prisma().gateway.findMany({ where: { id: { in: outcome.receipt.gateways } } });
  const horizon = Math.max(0, ...(await Promise.all(gateways.map(({ key }) => frozenBefore(pool(), key)))));
  const receipt = {
    ...outcome.receipt,
    rangeIsVouched: range && vouchedId !== undefined && range.to > horizon,
    droppedBefore: Date.parse(outcome.receipt.first ?? "") < horizon ? iso(horizon) : undefined,
  };
  const data = { ...outcome, receipt, finishedAt: new Date() };
  if ((await prisma().upload.updateMany({ where: { id, finishedAt: null }, data })).count === 0) throw notOpen();
  await storeGatewayUpdates(receipt);

  if (range && receipt.rangeIsVouched) {
    await audited(actor, async (tx, audit) => {
      const declared = { from: new Date(Math.max(range.from, horizon)), to: new Date(range.to) };
      const { key } = await tx.gateway.findUniqueOrThrow({ where: { id: vouchedId } });
      await tx.coverage.create({ data: { gatewayKey: key, voucher: `upload:${id}`, ...declared } });
      audit("upload.declareRange", `gateway:${vouchedId}`, { upload: id, ...declared });
    });
  }
  await settle(
    gateways.map(({ key }) => key),
    query.wait,
  );
  return receipt;
}

export async function ingest(
  actor: IngestActor,
  bytes: Bytes,
  query: Parsed<typeof ingestFile>["query"],
): Promise<Receipt> {
  declaredRange(query);
  const rules = await rulesFor(actor, query.gateway);
  const { id } = await start(actor, query.name);
  const receipt = emptyReceipt();
  const batcher = new Batcher((gateway, sightings) => store(actor, gateway, toColumns(sightings)));
  try {
    await readFile(bytes, { ...rules, keep: batcher.keep, receipt }).finally(() => batcher.flush());
  } catch (error) {
    const failure = isRefusal(error) ? error.message : "It broke off. Upload it again: repeats do no harm.";
    await finish(actor, id, { receipt, failure }, { wait: false });
    throw error;
  }
  return finish(actor, id, { receipt }, query);
}

export async function latestUploads(): Promise<Reply<typeof listUploads>> {
  const uploads = await prisma().upload.findMany({
    orderBy: { startedAt: "desc" },
    omit: { finishedAt: true },
    take: 30,
  });
  return {
    uploads: uploads.map((upload) => ({
      ...upload,
      startedAt: upload.startedAt.toISOString(),
      receipt: receiptSchema.nullable().parse(upload.receipt),
    })),
  };
}
