import { Readable } from "node:stream";
import { CloudWatchLogsClient, type FilteredLogEvent, FilterLogEventsCommand } from "@aws-sdk/client-cloudwatch-logs";
import { settings } from "@/lib/base/settings";
import { HOUR, MINUTE, type Range, SECOND } from "@/lib/base/time";
import { type AwsAccess, clientsOf, needing } from "@/lib/gateways/aws/access";
import type { Reader, Source } from "./reader";

/** CloudWatch filters by an event's own time, so one that arrives late falls behind the cursor. */
const readAgain = (): number => Math.max(15 * MINUTE, settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND);

export const logsClientFor: (access: AwsAccess) => CloudWatchLogsClient = clientsOf(
  (config) => new CloudWatchLogsClient(config),
);

/** Per source, the events of the last read that the next one will meet again. Losing this only costs a repeat. */
const alreadyStored = new Map<number, Set<string>>();

async function* pagesOf({ gateway, kind, logGroup }: Source, { from, to }: Range): AsyncGenerator<FilteredLogEvent[]> {
  // These groups hold other things too, and their records always name the gateway.
  const filterPattern = ["spans", "cloudtrail", "interceptor"].includes(kind) ? `"${gateway.id}"` : undefined;
  let nextToken: string | undefined;
  do {
    const command = new FilterLogEventsCommand({
      logGroupName: logGroup ?? undefined,
      startTime: from,
      endTime: to,
      filterPattern,
      nextToken,
    });
    const page = await needing("logs:FilterLogEvents", logsClientFor(gateway).send(command));
    yield page.events ?? [];
    // A page may be empty and still have a token.
    nextToken = page.nextToken;
  } while (nextToken);
}

export const logGroupReader: Reader = {
  stretch: 6 * HOUR,
  readAgain,

  async read(source, range, intake) {
    const known = alreadyStored.get(source.id);
    const [willRecur, recursFrom] = [new Set<string>(), range.to - readAgain()];
    for await (const events of pagesOf(source, range)) {
      for (const { eventId, timestamp = 0 } of events) if (eventId && timestamp >= recursFrom) willRecur.add(eventId);
      const messages = events.filter(({ eventId = "" }) => !known?.has(eventId)).map(({ message }) => message);
      await intake.read(Readable.from([Buffer.from(JSON.stringify(messages))]));
    }
    await intake.flush();
    alreadyStored.set(source.id, willRecur);
  },
};
