import { chunks, unique } from "@/lib/base/collections";
import { type OutboxEvent, owe } from "@/lib/base/outbox";
import { settings } from "@/lib/base/settings";
import { inTransaction, type Sql } from "@/lib/base/sql";
import { type Range, SECOND, within } from "@/lib/base/time";
import { clientsWithExpectation } from "@/lib/clients/read.sql";
import { firstIdAt } from "../connections/connection";
import { type Circumstances, type Finding, judge } from "../connections/findings";
import { findingsBetweenIds, findingsOfConnections, replaceFindings } from "../connections/findings.sql";
import {
  connectionIdsOfClients,
  lastSegments,
  lastSegmentsBetween,
  type StoredSegment,
} from "../connections/segments.sql";
import { servedHistoryOf } from "../connections/served.sql";
import { WorkHistory } from "../connections/work-history";
import { difference } from "../difference";
import { stretchesOf } from "../gaps";
import { recountFindings } from "../rollups/findings";
import { buildsFirstSeen, firstWorkOf } from "../rollups/first-use.sql";
import { LATEST_TIME } from "../sighting";

const PAGE = 10_000;

type History = Pick<Circumstances, "workOf" | "buildFirstSeenAt">;

async function historyOf(sql: Sql, gatewayKey: number, connections: StoredSegment[]): Promise<History> {
  const builds = await buildsFirstSeen(sql, gatewayKey, unique(connections.map(({ clientId }) => clientId)));
  const firstSeen = new Map(builds.map(({ clientId, build, at }) => [`${clientId} ${build}`, at]));
  const buildFirstSeenAt: History["buildFirstSeenAt"] = (clientId, build) => firstSeen.get(`${clientId} ${build}`);

  const rows = await firstWorkOf(
    sql,
    gatewayKey,
    unique(connections.flatMap(({ connection }) => connection.caller ?? [])),
  );
  const work = Map.groupBy(
    rows.map((row) => ({ ...row, buildFirstSeenAt: buildFirstSeenAt(row.clientId, row.build) ?? row.at })),
    ({ clientId, caller }) => `${clientId} ${caller}`,
  );
  const histories = new Map([...work].map(([key, works]) => [key, new WorkHistory(works)]));
  return { buildFirstSeenAt, workOf: (clientId, caller) => histories.get(`${clientId} ${caller}`) };
}

type Judgement = Extract<OutboxEvent, { type: "judge" }>;

const idsOpenedIn = ({ from = 0, to = LATEST_TIME }: Partial<Range>): Range => ({
  from: firstIdAt(from),
  to: firstIdAt(to),
});

/** The connections that the events ask for: ranges of ids, and single ones outside those. */
async function connectionsAskedFor(
  sql: Sql,
  gatewayKey: number,
  events: Judgement[],
): Promise<{ ranges: Range[]; ids: number[] }> {
  const ofAll = events.filter(({ from, clientId }) => from !== undefined && clientId === undefined);
  const ranges = stretchesOf(ofAll.map(idsOpenedIn), 0);
  let ids = events.flatMap(({ connectionIds }) => connectionIds ?? []);

  const ofClients = events.filter(({ clientId }) => clientId !== undefined);
  const clientIds = unique(ofClients.flatMap(({ clientId }) => clientId ?? []));
  for (const stretch of stretchesOf(ofClients.map(idsOpenedIn), 0)) {
    const inside = ranges.filter(({ to }) => to > stretch.from);
    const rest = { ...stretch, from: inside[0] && inside[0].from <= stretch.from ? inside[0].to : stretch.from };
    ids = ids.concat(await connectionIdsOfClients(sql, gatewayKey, clientIds, rest));
  }
  return { ranges, ids: unique(ids).filter((id) => !ranges.some((range) => within(id, range))) };
}

const contentOf = (finding: Finding): string => JSON.stringify(Object.entries(finding).sort());

/** Judges connections afresh. It reads no request. */
export async function judgeConnections(
  sql: Sql,
  gatewayKey: number,
  events: Judgement[],
  frozenBefore: number,
): Promise<void> {
  if (events.length === 0) return;
  const grace = settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const expectations = new Map((await clientsWithExpectation(sql)).map((client) => [client.id, client]));
  const common = {
    served: await servedHistoryOf(sql, gatewayKey),
    expectationOf: (clientId: number) => expectations.get(clientId),
    completeUntil: Date.now() - grace,
  };

  async function judgePage(connections: StoredSegment[], stored: Finding[]): Promise<void> {
    if (connections.length === 0 && stored.length === 0) return;
    const circumstances = { ...common, ...(await historyOf(sql, gatewayKey, connections)) };
    const judged = connections.map((each) => ({ connection: each.connection, ...judge(each, circumstances) }));
    const kept = new Set(connections.map(({ connection }) => connection.id));
    const { stale, fresh } = difference(
      // A finding outlives a connection that is past retention.
      stored.filter(({ openedAt, connectionId }) => openedAt >= frozenBefore || kept.has(connectionId)),
      judged.flatMap(({ findings }) => findings),
      contentOf,
    );
    const waiting = judged.filter(({ undecidedSince }) => undecidedSince !== undefined);
    if (stale.length + fresh.length + waiting.length === 0) return;

    await inTransaction(sql, async () => {
      if (stale.length + fresh.length > 0) await replaceFindings(sql, gatewayKey, stale, fresh);
      await recountFindings(
        sql,
        gatewayKey,
        stale.concat(fresh).map(({ openedAt }) => openedAt),
      );
      if (waiting.length === 0) return;
      const soonest = waiting.reduce(
        (time, { undecidedSince = time }) => Math.min(time, undecidedSince),
        Number.POSITIVE_INFINITY,
      );
      const connectionIds = waiting.map(({ connection }) => connection.id);
      await owe(sql, gatewayKey, [{ type: "judge", connectionIds }], Math.max(soonest - common.completeUntil, SECOND));
    });
  }

  const { ranges, ids } = await connectionsAskedFor(sql, gatewayKey, events);
  for (const page of chunks(ids, PAGE))
    await judgePage(await lastSegments(sql, gatewayKey, page), await findingsOfConnections(sql, gatewayKey, page));
  for (const { from, to } of ranges) {
    for (let firstId = from; firstId < to;) {
      const { segments, nextId } = await lastSegmentsBetween(sql, gatewayKey, { from: firstId, to }, PAGE);
      await judgePage(segments, await findingsBetweenIds(sql, gatewayKey, firstId, nextId - 1));
      firstId = nextId;
    }
  }
}
