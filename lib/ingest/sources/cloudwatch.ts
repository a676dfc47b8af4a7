import { Readable } from "node:stream";
import { CloudWatchLogsClient, type FilteredLogEvent, FilterLogEventsCommand } from "@aws-sdk/client-cloudwatch-logs";
import { getOrCreate } from "@/lib/base/collections";
import { isRefusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { exclusively, LOCKS, pool } from "@/lib/base/sql";
import { HOUR, MINUTE, type Range, SECOND } from "@/lib/base/time";
import { clientsOf, needing } from "@/lib/gateways/aws/access";
import type { Gateway, LogSource } from "@/lib/generated/prisma/client";
import { appendSightings, settle } from "@/lib/traffic/append";
import { vouch } from "@/lib/traffic/coverage.sql";
import type { Sighting } from "@/lib/traffic/sighting";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { Batcher } from "../batcher";
import { readFile } from "../read-file";
import { addReceipt, emptyReceipt } from "../receipt";
import { storeGatewayUpdates } from "../uploads";

/** CloudWatch filters by an event's own time, so one that arrives late falls behind the cursor. */
const READ_AGAIN = 15 * MINUTE;
/** The cursor moves after each stretch, so a failure repeats no more than this. */
const STRETCH = 6 * HOUR;
const LONGEST_BACK_OFF = 5 * MINUTE;

type Source = LogSource & { gateway: Gateway };

const clientFor = clientsOf((config) => new CloudWatchLogsClient(config));

/** Per source, the events of the last read that the next one will meet again. Losing this only costs a repeat. */
const alreadyStored = new Map<number, Set<string>>();

async function* pagesOf({ gateway, kind, logGroup }: Source, { from, to }: Range): AsyncGenerator<FilteredLogEvent[]> {
  // These groups are shared with everything else in the account.
  const filterPattern = kind === "spans" || kind === "cloudtrail" ? `"${gateway.id}"` : undefined;
  let nextToken: string | undefined;
  do {
    const command = new FilterLogEventsCommand({
      logGroupName: logGroup,
      startTime: from,
      endTime: to,
      filterPattern,
      nextToken,
    });
    const page = await needing("logs:FilterLogEvents", clientFor(gateway).send(command));
    yield page.events ?? [];
    // A page may be empty and still have a token.
    nextToken = page.nextToken;
  } while (nextToken);
}

/** Stores one stretch. Returns when the gateway's own first record in it was, and why the last rejection happened. */
async function readStretch(
  source: Source,
  range: Range,
): Promise<{ firstAt?: number; problem?: string; stored: number }> {
  const { gateway } = source;
  const known = getOrCreate(alreadyStored, source.id, () => new Set());
  const willRecur = new Set<string>();
  const total = emptyReceipt();
  const batcher = new Batcher((_, sightings) => appendSightings(gateway.key, sightings));
  let firstAt: number | undefined;
  let problem: string | undefined;

  async function keep(gatewayId: string, sightings: Sighting[]): Promise<void> {
    if (gatewayId !== gateway.id) return;
    for (const { time, facts } of sightings)
      if (facts.sources & ~SOURCE_KINDS.waf.bit) firstAt = Math.min(time, firstAt ?? time);
    await batcher.keep(gatewayId, sightings);
  }

  for await (const events of pagesOf(source, range)) {
    for (const { eventId, timestamp = 0 } of events)
      if (eventId && timestamp >= range.to - READ_AGAIN) willRecur.add(eventId);
    const messages = events.filter(({ eventId = "" }) => !known.has(eventId)).map(({ message }) => message);
    const receipt = emptyReceipt();
    await readFile(Readable.from([Buffer.from(JSON.stringify(messages))]), {
      gateway: gateway.id,
      keep,
      receipt,
    }).catch((error: unknown) => {
      // Lines of no known format must not hold up those after them.
      if (!isRefusal(error) || error.code !== "unreadable") throw error;
    });
    problem = receipt.problems.at(-1)?.reason ?? problem;
    addReceipt(total, receipt);
  }
  await batcher.flush();
  await storeGatewayUpdates(total);
  alreadyStored.set(source.id, willRecur);
  return { firstAt, problem, stored: total.accepted };
}

async function advance(source: Source): Promise<void> {
  const { id, gatewayKey } = source;
  const now = Date.now();
  const cursor = source.cursor.getTime();
  const range = { from: Math.max(cursor - READ_AGAIN, source.startsAt.getTime()), to: Math.min(cursor + STRETCH, now) };
  const { firstAt, problem, stored } = await readStretch(source, range);

  // Finding nothing means something only once the group has shown that this gateway logs to it.
  const firstRecordAt = source.firstRecordAt?.getTime() ?? firstAt;
  if (firstRecordAt !== undefined)
    await vouch(pool(), gatewayKey, `logSource:${id}`, { from: firstRecordAt, to: range.to });
  const isCaughtUp = range.to === now;
  await prisma().logSource.updateMany({
    where: { id },
    data: {
      cursor: new Date(range.to),
      firstRecordAt: firstRecordAt === undefined ? undefined : new Date(firstRecordAt),
      dueAt: new Date(isCaughtUp ? now + settings().ERAWATCH_POLL_SECONDS * SECOND : now),
      failures: 0,
      failure: null,
      lastProblem: problem,
    },
  });
  if (isCaughtUp && stored > 0) await settle([gatewayKey], false);
}

/** Reads the next stretch of a log group, if that is due. The cursor moves only past what is stored. */
export function poll(id: number): Promise<boolean> {
  return exclusively(LOCKS.polling, id, async () => {
    const source = await prisma().logSource.findUnique({
      where: { id, dueAt: { lte: new Date() } },
      include: { gateway: true },
    });
    if (!source) return;
    await advance(source).catch(async (error: unknown) => {
      if (!isRefusal(error)) log.error({ error }, "Polling failed");
      const wait = Math.min(2 ** source.failures * SECOND, LONGEST_BACK_OFF) * (1 + Math.random() / 4);
      const failure = isRefusal(error) ? error.message : "Something went wrong. The server's log has it.";
      await prisma().logSource.updateMany({
        where: { id },
        data: { failures: { increment: 1 }, failure, dueAt: new Date(Date.now() + wait) },
      });
    });
  });
}
