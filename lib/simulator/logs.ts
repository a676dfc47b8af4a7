import { z } from "zod";
import type { Json } from "@/lib/ingest/formats/values";
import { awsError, type LogEvent, type State } from "./state";

const PAGE_SIZE = 500;
const MAX_EVENTS = 200_000;

export function writeLog({ logGroups, faults }: State, group: string, timestamp: number, record: Json): void {
  const events = logGroups.getOrInsertComputed(group, () => []);
  const eventId = String(Number(events.at(-1)?.eventId ?? 0) + 1);
  events.push({ eventId, timestamp, ingestionTime: Date.now() + faults.logDelayMs, message: JSON.stringify(record) });
  if (events.length > MAX_EVENTS) events.splice(0, MAX_EVENTS / 10);
}

const filterRequest = z.object({
  logGroupName: z.string(),
  startTime: z.number().default(0),
  endTime: z.number().default(Number.MAX_SAFE_INTEGER),
  filterPattern: z.string().default(""),
  nextToken: z.string().optional(),
});

/** CloudWatch Logs' FilterLogEvents, for patterns of one term. */
export function filterLogEvents(state: State, body: unknown): Response {
  const { logGroupName, startTime, endTime, filterPattern, nextToken } = filterRequest.parse(body);
  if (state.spend("throttle")) return awsError(400, "ThrottlingException", "Rate exceeded");
  if (state.faults.denyLogs)
    return awsError(400, "AccessDeniedException", "User is not authorized to perform: logs:FilterLogEvents");
  const events = state.logGroups.get(logGroupName);
  if (!events) return awsError(400, "ResourceNotFoundException", "The specified log group does not exist.");
  // CloudWatch may answer with no events and a token while it searches. This always does, to keep readers honest.
  if (nextToken === undefined) return Response.json({ events: [], nextToken: "0" });

  const [now, after, term] = [Date.now(), Number(nextToken), filterPattern.replaceAll('"', "")];
  const matches = ({ timestamp, ingestionTime, eventId, message }: LogEvent): boolean =>
    timestamp >= startTime &&
    timestamp <= endTime &&
    ingestionTime <= now &&
    Number(eventId) > after &&
    message.includes(term);
  const found = events.filter(matches);
  const page = found.slice(0, PAGE_SIZE).map((event) => ({ ...event, logStreamName: "simulated" }));
  return Response.json({ events: page, nextToken: found.length > PAGE_SIZE ? page.at(-1)?.eventId : undefined });
}
