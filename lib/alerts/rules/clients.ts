import { sum, unique } from "@/lib/base/collections";
import { formatMinute, plural } from "@/lib/base/format";
import { pool } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, MINUTE } from "@/lib/base/time";
import { PENDING_STATES } from "@/lib/changes/schemas";
import { UNIDENTIFIED } from "@/lib/clients/identity";
import { clientsById } from "@/lib/clients/read.sql";
import { type Client, clientTitle } from "@/lib/clients/schemas";
import { diffVersions } from "@/lib/gateways/version-diff";
import { isLegacy, isModern, isNewer } from "@/lib/protocol/versions";
import { diagnose } from "@/lib/traffic/reads/diagnose";
import { isUse, latest } from "@/lib/traffic/reads/figures";
import { statusOf } from "@/lib/traffic/reads/gateways";
import type { Kinds } from "@/lib/traffic/rollups/dimensions";
import { buildsFirstSeen } from "@/lib/traffic/rollups/first-use.sql";
import { readCells } from "@/lib/traffic/rollups/read";
import type { Cell } from "@/lib/traffic/rollups/tally";
import type { RequestRole } from "@/lib/traffic/vocabulary";
import { countBlockedIn } from "./blocked.sql";
import { type Condition, mayFallBack, type Situation, WEEK } from "./situation";

/** Requests this soon after a connection opened may be its own negotiation. */
const NEGOTIATION = MINUTE;

export const about = (client: Client, says: string): Omit<Condition, "text"> => ({
  subject: `client:${client.id}`,
  title: `${clientTitle(client)} ${says}`,
  path: `/clients/${client.id}`,
  clientId: client.id,
});

/** One condition per client. It ends once the findings are old news and the client has since done `cure`. */
async function fromFindings(
  situation: Situation,
  findings: Cell<Kinds["finding"]>[],
  says: string,
  cure: RequestRole,
): Promise<Condition[]> {
  const byClient = Map.groupBy(findings, ({ clientId }) => clientId);
  return [...(await clientsById(byClient.keys())).values()].flatMap((client) => {
    const own = byClient.get(client.id) ?? [];
    const connections = sum(own.map(({ count }) => count));
    const lastAt = latest(own)?.last ?? 0;
    const curedAt = latest(situation.outcomesByClient.get(client.id) ?? [], ({ role }) => role === cure)?.last ?? 0;
    const isOldNews = lastAt < situation.newsSince;
    if (connections < situation.thresholds.minConnections || (isOldNews && curedAt > lastAt + NEGOTIATION)) return [];
    const [likeliest] = diagnose(own, { wrappers: [], userAgents: [] }, "uncertain");
    const text = `${likeliest?.title}. ${plural(connections, "connection")} in the last day.`;
    return { ...about(client, says), text, isOldNews };
  });
}

export async function blocked(situation: Situation): Promise<Condition[]> {
  const { gateway, now } = situation;
  return fromFindings(
    situation,
    await countBlockedIn(gateway.key, { from: now - DAY, to: now }),
    "is blocked",
    "working",
  );
}

export function downgrade(situation: Situation): Promise<Condition[]> {
  const unexpected = situation.today.finding.filter(
    ({ clientId, kind: { kind, cause } }) =>
      kind === "downgrade" && cause !== "expectation" && !mayFallBack(situation, clientId),
  );
  return fromFindings(situation, unexpected, "is downgrading", "negotiated");
}

/** Judged by use rather than by findings, so that it sees old connections and sources without callers. */
export function belowExpected(situation: Situation): Condition[] {
  const { clients, outcomesByClient, today, newsSince } = situation;
  const served = situation.served ?? unique(today.build.flatMap(({ kind }) => (isUse(kind) ? kind.version : [])));
  return [...clients.values()].flatMap((client) => {
    const expected = client.expectedVersion;
    if (!expected || !served.includes(expected) || mayFallBack(situation, client.id)) return [];
    const uses = (outcomesByClient.get(client.id) ?? []).filter(({ kind }) => isUse(kind));
    const below = latest(
      uses,
      ({ version }) => isNewer(expected, version) || (isModern(expected) && isLegacy(version)),
    );
    if (!below) return [];
    const isOldNews = below.last < newsSince;
    if (isOldNews && latest(uses) !== below) return [];
    const text = `It used ${below.kind.version} at ${formatMinute(below.last)} UTC, and ${expected} is expected of it.`;
    return { ...about(client, "is below its expected version"), text, isOldNews };
  });
}

/** A version is due for retirement if an open change removes it, or it is legacy and the gateway has a review date. */
export async function newClient({ gateway, changes, now, completeUntil, newsSince }: Situation): Promise<Condition[]> {
  const removed = changes.flatMap(({ state, before, after }) =>
    PENDING_STATES.includes(state) ? diffVersions(before, after).removed : [],
  );
  if (removed.length === 0 && gateway.retireBy === null) return [];
  const isDue = (version: string): boolean =>
    removed.includes(version) || (gateway.retireBy !== null && isLegacy(version));

  const { build } = await readCells(gateway.key, ["build"], { from: floorTo(now - WEEK, DAY), to: ceilTo(now, DAY) });
  const usesByClient = Map.groupBy(
    build.filter(({ kind }) => isUse(kind)),
    ({ clientId }) => clientId,
  );
  const [builds, clients, { firstAt }] = await Promise.all([
    buildsFirstSeen(pool(), gateway.key, [...usesByClient.keys()]),
    clientsById(usesByClient.keys()),
    statusOf(gateway),
  ]);
  // In a gateway's first week of data every client is new. Retention may have deleted that week's requests.
  const dataSince = builds.reduce((time, { at }) => Math.min(time, at), firstAt ? Date.parse(firstAt) : now);
  const newSince = Math.max(now - WEEK, dataSince + WEEK);

  return [...Map.groupBy(builds, ({ clientId }) => clientId)].flatMap(([clientId, own]) => {
    const [client, uses] = [clients.get(clientId), usesByClient.get(clientId) ?? []];
    const firstSeen = own.reduce((time, { at }) => Math.min(time, at), now);
    const due = latest(uses, ({ version }) => isDue(version));
    // Calls are unidentified too while the record that names their sender is on its way.
    if (!client || client.name === UNIDENTIFIED) return [];
    if (!due || firstSeen < newSince || firstSeen > completeUntil) return [];
    if (due.last < newsSince && latest(uses) !== due) return [];
    return {
      ...about(client, `is new, and uses ${due.kind.version}`),
      text: `It was first seen at ${formatMinute(firstSeen)} UTC, and that version is due for retirement.`,
      isOldNews: firstSeen < newsSince,
    };
  });
}
