import { SYSTEM } from "@/lib/audit/chain";
import { isRefusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { exclusively, LOCKS, pool } from "@/lib/base/sql";
import { HOUR, MINUTE, SECOND } from "@/lib/base/time";
import { appendSightings, settle } from "@/lib/traffic/append";
import { vouch } from "@/lib/traffic/coverage.sql";
import type { Sighting } from "@/lib/traffic/sighting";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { Batcher } from "../batcher";
import type { Bytes } from "../envelopes/decompress";
import { text } from "../formats/values";
import { readFileOrSayWhy } from "../read-file";
import { emptyReceipt } from "../receipt";
import { rulesFor } from "../rules";
import type { Rules } from "../schemas";
import { storeGatewayUpdates } from "../uploads";
import { logGroupReader } from "./log-group";
import type { Intake, Source } from "./reader";
import { s3Reader } from "./s3";

const LONGEST_BACK_OFF = 5 * MINUTE;
const SWEEP_EVERY = HOUR;

/** Stores the records of one gateway, and leaves all others alone. */
class GatewayIntake implements Intake {
  /** Of the gateway's own records, which WAF's are not. */
  firstAt: number | undefined;
  hasStored = false;
  /** Why the last rejection happened. */
  problem: string | undefined;
  private readonly batcher: Batcher;

  constructor(
    private readonly source: Source,
    private readonly rules: Rules,
  ) {
    this.batcher = new Batcher((_, sightings) => appendSightings(source.gatewayKey, sightings));
  }

  private readonly keep = async (gatewayId: string, sightings: Sighting[]): Promise<void> => {
    if (gatewayId !== this.source.gateway.id) return;
    this.hasStored = true;
    for (const { time, facts } of sightings)
      if (facts.sources & ~SOURCE_KINDS.waf.bit) this.firstAt = Math.min(time, this.firstAt ?? time);
    await this.batcher.keep(gatewayId, sightings);
  };

  async read(bytes: Bytes, name?: string): Promise<void> {
    const receipt = emptyReceipt();
    const refusal = await readFileOrSayWhy(bytes, { ...this.rules, keep: this.keep, receipt });
    const reason = refusal?.message ?? receipt.problems.at(-1)?.reason;
    if (reason) this.reject(name ? `${name}: ${reason}` : reason);
    await storeGatewayUpdates(receipt);
  }

  reject(reason: string): void {
    this.problem = text(reason, 1500);
  }

  flush(): Promise<void> {
    return this.batcher.flush();
  }
}

/**
 * Finding nothing means something only once the source has shown that this gateway logs to it. What was rejected may
 * have been traffic, so it ends the range that is vouched for; the next record starts another.
 */
function vouchesFrom({ vouchesFrom: from, cursor }: Source, { firstAt, problem }: GatewayIntake): number | undefined {
  if (problem !== undefined) return undefined;
  return from?.getTime() ?? (firstAt === undefined ? undefined : Math.max(firstAt, cursor.getTime()));
}

async function advance(source: Source, intake: GatewayIntake): Promise<void> {
  const { id, gatewayKey } = source;
  const reader = source.s3Url === null ? logGroupReader : s3Reader;
  const [now, cursor] = [Date.now(), source.cursor.getTime()];
  const to = Math.min(cursor + reader.stretch, now);
  const isCaughtUp = to === now;
  const sweeps = isCaughtUp && now - (source.sweptAt?.getTime() ?? 0) > SWEEP_EVERY;
  const lookBack = (sweeps && reader.sweep) || reader.readAgain();
  await reader.read(source, { from: Math.max(cursor - lookBack, source.startsAt.getTime()), to }, intake);

  const from = vouchesFrom(source, intake);
  if (from !== undefined && from < to) await vouch(pool(), gatewayKey, `logSource:${id}:${from}`, { from, to });
  await prisma().logSource.updateMany({
    where: { id },
    data: {
      cursor: new Date(to),
      firstRecordAt: source.firstRecordAt ?? (intake.firstAt === undefined ? null : new Date(intake.firstAt)),
      vouchesFrom: from === undefined ? null : new Date(from),
      sweptAt: sweeps ? new Date(now) : undefined,
      dueAt: new Date(isCaughtUp ? now + settings().ERAWATCH_POLL_SECONDS * SECOND : now),
      failures: 0,
      failure: null,
      lastProblem: intake.problem,
    },
  });
  if (isCaughtUp && intake.hasStored) await settle([gatewayKey], false);
}

async function backOff({ id, failures }: Source, { problem }: GatewayIntake, error: unknown): Promise<void> {
  if (!isRefusal(error)) log.error({ error }, "Polling failed");
  const wait = Math.min(2 ** failures * SECOND, LONGEST_BACK_OFF) * (1 + Math.random() / 4);
  const failure = isRefusal(error) ? error.message : "Something went wrong. The server's log has it.";
  const rejection = problem === undefined ? {} : { lastProblem: problem, vouchesFrom: null };
  await prisma().logSource.updateMany({
    where: { id },
    data: { failures: { increment: 1 }, failure, dueAt: new Date(Date.now() + wait), ...rejection },
  });
}

/** Reads the next stretch of a log group or an S3 prefix, if that is due. The cursor moves only past what is stored. */
export function poll(id: number): Promise<boolean> {
  return exclusively(LOCKS.polling, id, async () => {
    const source = await prisma().logSource.findUnique({
      where: { id, dueAt: { lte: new Date() } },
      include: { gateway: true },
    });
    if (!source) return;
    const intake = new GatewayIntake(source, await rulesFor(SYSTEM, source.gateway.id));
    await advance(source, intake).catch((error: unknown) => backOff(source, intake, error));
  });
}
