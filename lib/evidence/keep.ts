import type { Actor } from "@/lib/audit/chain";
import { compareText } from "@/lib/base/collections";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { formatMinute } from "@/lib/base/format";
import { settings } from "@/lib/base/settings";
import { pool } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { findGateway, revisionsOf } from "@/lib/gateways/find";
import { currentRevision } from "@/lib/gateways/version-diff";
import { NEGOTIATION_LASTS } from "@/lib/traffic/connections/connection";
import { connectionsById } from "@/lib/traffic/connections/segments.sql";
import { tell } from "@/lib/traffic/reads/connections";
import { findRequests } from "@/lib/traffic/reads/requests";
import type { RequestRow } from "@/lib/traffic/schemas";
import { grade } from "./grade";
import { jsonAttachment, recordRuns } from "./record";
import type { keepConnection, Run } from "./schemas";

const REQUESTS_AT_EACH_END = 500;

/** Freezes a connection as evidence: a copy of its requests is attached, and outlives them. */
export async function keep(
  actor: Actor,
  gatewayId: string,
  { connectionId, note }: Parsed<typeof keepConnection>["body"],
): Promise<{ runs: Run[] }> {
  const { key } = await findGateway(gatewayId);
  const [whole] = await connectionsById(pool(), key, [connectionId]);
  if (!whole) throw new Refusal("notFound", `${gatewayId} has no connection ${connectionId}.`);
  const { clientId, connection, activity } = whole;
  const { name, caller, build, openedAt } = connection;
  if (!name || !build)
    throw new Refusal("conflict", "Evidence belongs to a build, and this connection does not say which it is.");

  async function requestsUntil(end: number): Promise<RequestRow[]> {
    const range = { from: openedAt - SECOND, to: end + SECOND };
    const query = { ...range, client: clientId, connection: connectionId, limit: REQUESTS_AT_EACH_END };
    return (await findRequests(gatewayId, query)).requests;
  }
  const found = [...(await requestsUntil(activity.lastAt)), ...(await requestsUntil(openedAt + NEGOTIATION_LASTS))];
  const requests = [...new Map(found.reverse().map((request) => [request.id, request])).values()].sort((a, b) =>
    compareText(a.time, b.time),
  );
  const served = currentRevision(await revisionsOf(pool(), key), openedAt)?.supportedVersions ?? [];
  const isOver = Date.now() - activity.lastAt > settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const grades = grade(requests, served, isOver).filter(({ results }) =>
    results.some(({ outcome }) => outcome !== "skipped"),
  );
  if (grades.length === 0)
    throw new Refusal("conflict", "The sources show too little of this connection to say how any version went.");

  const story = tell(whole)
    .map(({ text }) => text)
    .join(" → ");
  const particulars = {
    way: "traffic" as const,
    path: "whole" as const,
    client: { name, caller },
    build,
    testedAt: activity.lastAt,
    note: [note, `Connection of ${formatMinute(openedAt)} UTC: ${story}.`].filter(Boolean).join("\n"),
    attachments: [jsonAttachment("requests.json", requests)],
  };
  return recordRuns(
    actor,
    gatewayId,
    grades.map((graded) => ({ ...particulars, ...graded })),
  );
}
