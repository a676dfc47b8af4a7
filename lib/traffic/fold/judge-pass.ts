import { chunks, groupBy, unique } from "@/lib/base/collections";
import { owe } from "@/lib/base/outbox";
import { settings } from "@/lib/base/settings";
import { inTransaction, type Sql } from "@/lib/base/sql";
import { DAY, floorTo, HOUR, hourOf, SECOND } from "@/lib/base/time";
import { clientsWithExpectation } from "@/lib/clients/read.sql";
import { firstIdAt } from "../connections/connection";
import { type Circumstances, type Finding, judge } from "../connections/findings";
import {
  findingsBetweenIds,
  findingsOfConnections,
  findingsOpenedIn,
  replaceFindings,
} from "../connections/findings.sql";
import { connectionsById, connectionsFrom, type WholeConnection } from "../connections/segments.sql";
import { servedHistoryOf } from "../connections/served.sql";
import { WorkHistory } from "../connections/work-history";
import { countFindings } from "../rollups/dimensions";
import { buildsFirstSeen, firstWorkOf } from "../rollups/first-use.sql";
import { writeRollups } from "../rollups/write";
import { difference } from "./difference";

const PAGE = 10_000;

type History = Pick<Circumstances, "workOf" | "buildFirstSeenAt">;

async function historyOf(sql: Sql, gatewayKey: number, connections: WholeConnection[]): Promise<History> {
  const builds = await buildsFirstSeen(sql, gatewayKey, unique(connections.map(({ clientId }) => clientId)));
  const firstSeen = new Map(builds.map(({ clientId, build, at }) => [`${clientId} ${build}`, at]));
  const buildFirstSeenAt: History["buildFirstSeenAt"] = (clientId, build) => firstSeen.get(`${clientId} ${build}`);

  const rows = await firstWorkOf(
    sql,
    gatewayKey,
    unique(connections.flatMap(({ connection }) => connection.caller ?? [])),
  );
  const work = groupBy(
    rows.map((row) => ({ ...row, buildFirstSeenAt: buildFirstSeenAt(row.clientId, row.build) ?? row.at })),
    ({ clientId, caller }) => `${clientId} ${caller}`,
  );
  const histories = new Map([...work].map(([key, works]) => [key, new WorkHistory(works)]));
  return { buildFirstSeenAt, workOf: (clientId, caller) => histories.get(`${clientId} ${caller}`) };
}

async function recount(sql: Sql, gatewayKey: number, changed: Finding[]): Promise<void> {
  const hours = unique(changed.map(({ openedAt }) => hourOf(openedAt)));
  for (const ofDay of groupBy(hours, (hour) => floorTo(hour, DAY)).values()) {
    const range = { from: Math.min(...ofDay), to: Math.max(...ofDay) + HOUR };
    const byHour = groupBy(await findingsOpenedIn(sql, gatewayKey, range), ({ openedAt }) => hourOf(openedAt));
    const buckets = [...byHour].map(([start, findings]) => ({
      dimension: "finding" as const,
      start,
      cells: countFindings(findings),
    }));
    await writeRollups(sql, gatewayKey, ["finding"], range, buckets);
  }
}

/** Judges the connections opened from `from` on, and the listed older ones. It reads no request. */
export async function judgeConnections(
  sql: Sql,
  gatewayKey: number,
  from: number | undefined,
  olderIds: number[],
): Promise<void> {
  const grace = settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const expectations = new Map((await clientsWithExpectation(sql)).map((client) => [client.id, client]));
  const common = {
    served: await servedHistoryOf(sql, gatewayKey),
    expectationOf: (clientId: number) => expectations.get(clientId),
    completeUntil: Date.now() - grace,
  };

  async function judgePage(connections: WholeConnection[], stored: Finding[]): Promise<void> {
    if (connections.length === 0 && stored.length === 0) return;
    const circumstances = { ...common, ...(await historyOf(sql, gatewayKey, connections)) };
    const judged = connections.map((whole) => ({ ...whole, ...judge(whole, circumstances) }));
    const { stale, fresh } = difference(
      stored,
      judged.flatMap(({ findings }) => findings),
    );
    const waiting = judged.filter(({ undecidedSince }) => undecidedSince !== undefined);

    await inTransaction(sql, async () => {
      if (stale.length + fresh.length > 0) await replaceFindings(sql, gatewayKey, stale, fresh);
      await recount(sql, gatewayKey, [...stale, ...fresh]);
      if (waiting.length === 0) return;
      const soonest = waiting.reduce(
        (time, { undecidedSince = time }) => Math.min(time, undecidedSince),
        Number.POSITIVE_INFINITY,
      );
      const connectionIds = waiting.map(({ connection }) => connection.id);
      await owe(sql, gatewayKey, [{ type: "judge", connectionIds }], Math.max(soonest - common.completeUntil, SECOND));
    });
  }

  const start = from === undefined ? Number.MAX_SAFE_INTEGER : firstIdAt(from);
  for (const ids of chunks(
    olderIds.filter((id) => id < start),
    PAGE,
  )) {
    await judgePage(await connectionsById(sql, gatewayKey, ids), await findingsOfConnections(sql, gatewayKey, ids));
  }
  for (let firstId = start; firstId < Number.MAX_SAFE_INTEGER; ) {
    const { connections, lastId } = await connectionsFrom(sql, gatewayKey, firstId, PAGE);
    await judgePage(connections, await findingsBetweenIds(sql, gatewayKey, firstId, lastId));
    firstId = lastId + 1;
  }
}
