import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed, Reply } from "@/lib/base/contract";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { ensureGateway } from "@/lib/gateways/register";
import { appendSightings, settle } from "@/lib/traffic/append";
import { fromColumns } from "@/lib/traffic/blocks/codec";
import type { Columns } from "@/lib/traffic/blocks/schemas";
import type { Sighting } from "@/lib/traffic/sighting";
import { Batcher } from "./batcher";
import type { Bytes } from "./envelopes/decompress";
import { readFile } from "./read-file";
import { emptyReceipt, type Receipt } from "./receipt";
import { type ingestFile, type listUploads, receiptSchema } from "./schemas";

/** An upload is audited once, before any of it is stored. */
export function start(actor: Actor, name: string): Promise<{ id: string }> {
  return audited(actor, async (tx, audit) => {
    const { id } = await tx.upload.create({ data: { name, uploadedBy: actor.name } });
    audit("upload.start", `upload:${id}`, { name });
    return { id };
  });
}

async function store(actor: Actor, gateway: string, sightings: Sighting[]): Promise<void> {
  await appendSightings((await ensureGateway(actor, gateway)).key, sightings);
}

const notOpen = (): Refusal => new Refusal("notFound", "There is no such upload, or it is finished.");

export async function addColumns(actor: Actor, uploadId: string, gateway: string, columns: Columns): Promise<void> {
  if (!(await prisma().upload.findUnique({ where: { id: uploadId, finishedAt: null } }))) throw notOpen();
  await store(actor, gateway, fromColumns(columns));
}

export async function finish(
  id: string,
  outcome: { receipt: Receipt; failure?: string },
  wait: boolean,
): Promise<void> {
  const { count } = await prisma().upload.updateMany({
    where: { id, finishedAt: null },
    data: { ...outcome, finishedAt: new Date() },
  });
  if (count === 0) throw notOpen();
  const gateways = await prisma().gateway.findMany({ where: { id: { in: outcome.receipt.gateways } } });
  await settle(
    gateways.map(({ key }) => key),
    wait,
  );
}

export async function ingest(
  actor: Actor,
  bytes: Bytes,
  { gateway, name, wait }: Parsed<typeof ingestFile>["query"],
): Promise<Receipt> {
  const { id } = await start(actor, name);
  const receipt = emptyReceipt();
  const batcher = new Batcher((id, sightings) => store(actor, id, sightings));
  try {
    await readFile(bytes, { gateway, keep: batcher.keep, receipt }).finally(() => batcher.flush());
  } catch (error) {
    await finish(
      id,
      { receipt, failure: isRefusal(error) ? error.message : "It broke off. Upload it again: repeats do no harm." },
      false,
    );
    throw error;
  }
  await finish(id, { receipt }, wait);
  return receipt;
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
