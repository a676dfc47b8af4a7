import { gather, itemAt, unique } from "@/lib/base/collections";
import { dischargeRefolds, type OutboxEvent, type Owed, owe } from "@/lib/base/outbox";
import { inTransaction, type Sql } from "@/lib/base/sql";
import { ceilTo, MINUTE, type Range, SECOND } from "@/lib/base/time";
import type { Folded } from "../blocks/codec";
import { foldedBlocksIn, readFoldedBlocks } from "../blocks/read.sql";
import { deleteBlocks, insertBlocks } from "../blocks/write.sql";
import { type Answer, answersIn } from "../connections/answers";
import { type Connection, NEGOTIATION_LASTS } from "../connections/connection";
import { amendHours } from "../connections/hours.sql";
import type { StoredSegment } from "../connections/segments.sql";
import { signsIn } from "../connections/served";
import { replaceSigns } from "../connections/served.sql";
import { inOrder } from "../order";
import { countRequests, REQUEST_DIMENSIONS } from "../rollups/dimensions";
import { countFindingsIn } from "../rollups/findings";
import { writeSlices } from "../rollups/write";
import type { Sighting } from "../sighting";
import { type Extents, type FoldedSlice, type Neighbour, neighboursOf, replaceSlices } from "../slices/slices.sql";
import { cut, lengthOf, type Slice } from "../slices/tiling";
import type { Attribution } from "../vocabulary";
import { attribute } from "./attribute";
import { DOUBLES_WITHIN, extentsOf, neighboursWithDoubles, uncounted } from "./doubles";
import { noteReplaced } from "./known-ids";
import { linkSlices, settledLater } from "./link";
import { applyEdits, type Edit } from "./merge";
import { countedAmong, neighboursWithRetries, openFailuresOf, RETRY_WITHIN, recoveriesIn } from "./retries";
import { writeConnections } from "./write-connections";

/** On a busy gateway, each of the last minute's slices is touched up by many that follow it. Those gather. */
const TOUCH_UPS = { ofSlicesUnder: MINUTE, gatherFor: 30 * SECOND };

/** Each slice has its own turn in the period. If all fell due together, new records would wait seconds behind them. */
function untilTurnOf(slice: number, now: number): number {
  const { gatherFor } = TOUCH_UPS;
  return slice + ceilTo(now + gatherFor / 2 - slice, gatherFor) - now;
}

/** Slices with no other between them, and why they are folded. */
export interface Window extends Range {
  slices: Slice[];
  edits: Edit[];
  hasLaterSlices: boolean;
}

interface Outcome {
  slices: (FoldedSlice & { requests: Folded[]; counted: Sighting[] })[];
  segments: StoredSegment[];
  answers: Answer[];
  clientIds: Map<number, number>;
}

function cutSlices(slices: Slice[], requests: Sighting[], limit: number): (Range & { requests: Sighting[] })[] {
  let end = 0;
  return slices.flatMap((slice) => {
    const start = end;
    while (end < requests.length && (requests[end] as Sighting).time < slice.to) end++;
    return cut(slice, requests.slice(start, end), limit);
  });
}

async function workOut(
  sql: Sql,
  gatewayKey: number,
  window: Window,
  parts: (Range & { requests: Sighting[] })[],
  ignored: ReadonlySet<Sighting>,
): Promise<Outcome> {
  const counting = parts.map((part) => ({ ...part, requests: part.requests.filter((each) => !ignored.has(each)) }));
  const counted = gather(counting, ({ requests }) => requests);
  const answers = answersIn(counted);
  const linked = await linkSlices(sql, gatewayKey, window, counting, answers);
  const settled = window.hasLaterSlices ? await settledLater(sql, gatewayKey, window, linked) : undefined;
  const asSettled = (connection: Connection): Connection => settled?.get(connection.id) ?? connection;

  const links = gather(linked, (slice) => slice.links).map((connection) => connection && asSettled(connection));
  const segments = gather(linked, (slice) => slice.segments);
  // The last of each: a replica's call changes a connection that it is no part of.
  const connections = new Map<number, Connection>(
    segments.map(({ connection }) => [connection.id, asSettled(connection)]),
  );
  for (const connection of links) if (connection) connections.set(connection.id, connection);

  const recoveries = await recoveriesIn(sql, gatewayKey, window, counted);
  const { attributions, clientIds } = await attribute(
    sql,
    gatewayKey,
    counted,
    links,
    [...connections.values()],
    recoveries,
  );
  let next = 0;
  return {
    slices: parts.map((part, i) => ({
      ...part,
      size: part.requests.length,
      requests: part.requests.map((sighting) => ({
        sighting,
        attribution: ignored.has(sighting) ? null : (attributions[next++] as Attribution),
      })),
      counted: itemAt(counting, i).requests,
      fringe: { extents: extentsOf(part.requests), failures: openFailuresOf(part, recoveries) },
      leans: itemAt(linked, i).leans,
    })),
    segments: segments.map((segment) => ({ ...segment, clientId: clientIds.get(segment.connection.id) ?? 0 })),
    answers,
    clientIds,
  };
}

function affectedNeighbours(window: Window, former: Folded[], current: Folded[], neighbours: Neighbour[]): Neighbour[] {
  if (neighbours.length === 0) return [];
  const extentsIn = (requests: Folded[]): Extents => extentsOf(requests.map(({ sighting }) => sighting));
  return [
    ...neighboursWithDoubles(window, { former: extentsIn(former), current: extentsIn(current) }, neighbours),
    ...neighboursWithRetries(window, { former: countedAmong(former), current: countedAmong(current) }, neighbours),
  ];
}

/**
 * Works out whole slices afresh from their requests, and replaces all that was derived from them. Late records,
 * repeats and regrouped clients are therefore one case. Returns the work that this makes due in turn.
 */
export async function foldWindow(
  sql: Sql,
  gatewayKey: number,
  window: Window,
  { sliceSize, isAwaited }: { sliceSize: number; isAwaited: boolean },
): Promise<Owed[]> {
  const replaced = await foldedBlocksIn(sql, gatewayKey, window);
  const former = await readFoldedBlocks(sql, replaced);
  const reach = Math.max(DOUBLES_WITHIN, RETRY_WITHIN);
  const neighbours = await neighboursOf(sql, gatewayKey, window, reach);

  const stored = former.map(({ sighting }) => sighting);
  const requests = inOrder(applyEdits(stored, window.edits));
  const parts = cutSlices(window.slices, requests, sliceSize);
  const { slices, segments, answers, clientIds } = await workOut(
    sql,
    gatewayKey,
    window,
    parts,
    uncounted(requests, neighbours),
  );
  const current = gather(slices, (slice) => slice.requests);

  return inTransaction(sql, async () => {
    await deleteBlocks(sql, replaced);
    noteReplaced(
      replaced,
      await insertBlocks(
        sql,
        gatewayKey,
        slices.map((slice) => slice.requests),
      ),
    );
    await replaceSlices(sql, gatewayKey, window, slices);
    const counts = slices.map(({ from, to, requests }) => ({ from, to, cells: countRequests(requests) }));
    await writeSlices(sql, gatewayKey, REQUEST_DIMENSIONS, window.slices, counts);
    const wereCut = window.slices.filter(
      ({ from, to }) => !slices.some((part) => part.from === from && part.to === to),
    );
    await countFindingsIn(sql, gatewayKey, wereCut);

    await amendHours(sql, gatewayKey, window, { former, current }, clientIds);
    const { earlier, later, judge } = await writeConnections(sql, gatewayKey, window, segments, {
      former: answersIn(countedAmong(former)),
      current: answers,
    });
    const servedFrom = await replaceSigns(
      sql,
      gatewayKey,
      window,
      slices.flatMap(({ counted }) => signsIn(counted)),
    );
    // A negotiation is judged by what was served at its last step.
    if (servedFrom !== undefined) judge.push({ type: "judge", from: servedFrom - NEGOTIATION_LASTS });

    await dischargeRefolds(sql, gatewayKey, window);
    const touched = [...earlier, ...affectedNeighbours(window, former, current, neighbours)];
    const canWait = (slice: Range): boolean => !isAwaited && lengthOf(slice) < TOUCH_UPS.ofSlicesUnder;
    const refolds = (moments: number[]): Extract<OutboxEvent, { type: "refold" }>[] =>
      unique(moments).map((at) => ({ type: "refold", at }));
    const waiting = refolds(touched.filter(canWait).map(({ from }) => from));
    await owe(sql, gatewayKey, waiting, ({ at }) => untilTurnOf(at, Date.now()));
    return owe<OutboxEvent>(sql, gatewayKey, [
      { type: "counted", slices: window.slices.map(({ from, to }) => ({ from, to })) },
      ...refolds(later.concat(touched.filter((slice) => !canWait(slice)).map(({ from }) => from))),
      ...judge,
    ]);
  });
}
