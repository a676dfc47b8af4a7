import { Refusal } from "@/lib/base/errors";
import { requireDurableDatabase } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { ensureGateway } from "@/lib/gateways/register";
import { appendSightings, settle } from "@/lib/traffic/append";
import { Batcher } from "../batcher";
import type { Bytes } from "../envelopes/decompress";
import { LONGEST_PUSH, MAX_BYTES_IN_FLIGHT, MAX_PUSHES_IN_FLIGHT } from "../limits";
import type { Batch } from "../parse-pieces";
import { readBatches } from "../read-file";
import type { Receipt } from "../receipt";
import { type IngestActor, rulesFor } from "../rules";
import type { PushSource } from "../schemas";
import { storeGatewayUpdates } from "../uploads";

// Global, since Next bundles a copy of this file for each route.
const shared = globalThis as { erawatchPushes?: { count: number; bytes: number } };
shared.erawatchPushes ??= { count: 0, bytes: 0 };
const inFlight = shared.erawatchPushes;

const busy = (): Refusal => new Refusal("unavailable", "Too much is being received at once. Send it again shortly.");

/** A sender that vanishes in the middle of a body would otherwise keep its place for ever. */
function inTime(reading: Promise<Buffer>): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, LONGEST_PUSH, new Refusal("unavailable", "The body took too long to arrive."));
    reading.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A push is held in memory whole. Past the limits, the queue is the sender's own. */
export async function admit<Result>(
  body: Bytes,
  maxBytes: number,
  work: (whole: Buffer) => Promise<Result>,
): Promise<Result> {
  requireDurableDatabase("Receiving pushed records");
  if (inFlight.count >= MAX_PUSHES_IN_FLIGHT) throw busy();
  inFlight.count++;
  let size = 0;
  let isOver = false;
  async function read(): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of body) {
      if (isOver) break;
      chunks.push(chunk);
      size += chunk.length;
      inFlight.bytes += chunk.length;
      if (size > maxBytes) throw new Refusal("tooLarge", `The body is over ${maxBytes / 2 ** 20} MiB, uncompressed.`);
      if (inFlight.bytes > MAX_BYTES_IN_FLIGHT) throw busy();
    }
    return Buffer.concat(chunks);
  }
  try {
    return await work(await inTime(read()));
  } finally {
    isOver = true;
    inFlight.count--;
    inFlight.bytes -= size;
  }
}

export interface Push {
  actor: IngestActor;
  via: PushSource["via"];
  /** The delivery stream. OTLP's services name themselves in the records. */
  name?: string;
  gateway: string | undefined;
  wait: boolean;
}

/** The names come from senders, so a gateway keeps only so many. */
const MAX_PUSH_SOURCES = 100;

async function notePush(gatewayKey: number, via: string, names: string[], { problems }: Receipt): Promise<void> {
  await pool().query(
    `INSERT INTO push_source AS known (gateway_key, via, name, last_at, last_problem, problem_at)
     SELECT $1, $2, given, now(), $4, CASE WHEN $4::text IS NOT NULL THEN now() END FROM unnest($3::text[]) given
     WHERE (SELECT count(*) < $5 OR bool_or(via = $2 AND name = given) FROM push_source WHERE gateway_key = $1)
     ON CONFLICT (gateway_key, via, name) DO UPDATE SET last_at = now(),
       last_problem = coalesce($4, known.last_problem), problem_at = coalesce(excluded.problem_at, known.problem_at)`,
    [gatewayKey, via, names.toSorted(), problems.at(-1)?.reason, MAX_PUSH_SOURCES],
  );
}

/** Returns once all that could be read is committed. Pushes are not audited; the Sources page shows who sends. */
export async function receive(push: Push, batches: AsyncIterable<Batch> | Batch[]): Promise<Receipt> {
  const { actor, via, name, wait } = push;
  const rules = await rulesFor(actor, push.gateway);
  const keys = new Map<string, number>();
  async function keyOf(gateway: string): Promise<number> {
    const key = keys.get(gateway) ?? (await ensureGateway(actor, gateway)).key;
    keys.set(gateway, key);
    return key;
  }

  const batcher = new Batcher(async (gateway, sightings) => appendSightings(await keyOf(gateway), sightings));
  const { receipt, services } = await readBatches(batches, { ...rules, keep: batcher.keep });
  await batcher.flush();
  await storeGatewayUpdates(receipt);

  // A sender whose every record is rejected must show on the page too.
  const intended = rules.gateway ?? rules.onlyGateway;
  if (intended !== undefined) await keyOf(intended);
  for (const [gateway, key] of keys) await notePush(key, via, services.get(gateway) ?? [name ?? ""], receipt);
  if (wait) await settle([...keys.values()]);
  return receipt;
}

export async function pushSourcesOf(gatewayId: string): Promise<PushSource[]> {
  const rows = await query<Omit<PushSource, "lastAt" | "problemAt"> & { lastAt: number; problemAt: number | null }>(
    pool(),
    `SELECT via, name, last_at AS "lastAt", last_problem AS "lastProblem", problem_at AS "problemAt"
     FROM push_source WHERE gateway_key = $1 ORDER BY via, name`,
    [(await findGateway(gatewayId)).key],
  );
  return rows.map((row) => ({ ...row, lastAt: iso(row.lastAt), problemAt: row.problemAt ? iso(row.problemAt) : null }));
}
