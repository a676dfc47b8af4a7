import { unique } from "@/lib/base/collections";
import type { OutboxEvent } from "@/lib/base/outbox";
import type { Sql } from "@/lib/base/sql";
import type { Range } from "@/lib/base/time";
import type { Answer } from "../connections/answers";
import { momentsDisputedBy, replaceAnswers } from "../connections/answers.sql";
import { firstIdAt, NEGOTIATION_LASTS, type Segment } from "../connections/connection";
import { handlesOf } from "../connections/linker";
import { packState } from "../connections/packed-state";
import { lastSegments, replaceSegments, type StoredSegment, segmentsIn } from "../connections/segments.sql";
import { difference } from "../difference";
import { slicesLeaningOn, tilingOf } from "../slices/slices.sql";

const idOf = ({ connection }: Segment): number => connection.id;

/** All that a later slice takes from a segment. */
function stateOf(segment: Segment): string {
  const { id, caller, token, session, name, build, eras } = segment.connection;
  return JSON.stringify([id, caller, token, session, name, build, eras, packState({ ...segment, slice: 0 })]);
}

/** All that a connection's requests take from it. */
const identityOf = ({ connection: { name, build, answered, disputed } }: Segment): string =>
  JSON.stringify([name, build, answered, disputed]);

/** The segments that are last in one list and not in the other. */
function changedAtEnd(former: Segment[], current: Segment[]): Segment[] {
  const lastOfEach = (segments: Segment[]): Segment[] => [
    ...new Map(segments.map((each) => [idOf(each), each])).values(),
  ];
  const { stale, fresh } = difference(lastOfEach(former), lastOfEach(current), stateOf);
  return stale.concat(fresh);
}

/** The slices before the window with a request whose connection has since been named or answered otherwise. */
async function earlierSlicesOf(sql: Sql, gatewayKey: number, window: Range, segments: Segment[]): Promise<Range[]> {
  let from = window.from;
  for (const [segment, ...others] of Map.groupBy(segments, idOf).values()) {
    if (!segment || segment.connection.openedAt + NEGOTIATION_LASTS < window.from) continue;
    if (others.some((other) => identityOf(other) !== identityOf(segment)))
      from = Math.min(from, segment.connection.openedAt);
  }
  if (from === window.from) return [];
  const { slices } = await tilingOf(sql, gatewayKey, { from, to: window.from });
  return slices.filter((slice) => slice.to > from && slice.from < window.from);
}

export interface Consequences {
  /** The slices before the window whose requests have to be attributed again. */
  earlier: Range[];
  /** A moment of each slice after it that has to be linked again. */
  later: number[];
  judge: OutboxEvent[];
}

/** Writes the segments and answers that changed, and says what else that bears on. */
export async function writeConnections(
  sql: Sql,
  gatewayKey: number,
  window: Range & { hasLaterSlices: boolean },
  segments: StoredSegment[],
  answers: Record<"former" | "current", Answer[]>,
): Promise<Consequences> {
  const once = (all: Answer[]): Answer[] => [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
  const answered = difference(once(answers.former), once(answers.current), JSON.stringify);
  await replaceAnswers(sql, gatewayKey, answered.stale, answered.fresh);

  const former = await segmentsIn(sql, gatewayKey, window);
  const { stale, fresh } = difference(former, segments, (each) => `${each.slice} ${each.clientId} ${stateOf(each)}`);
  await replaceSegments(sql, gatewayKey, stale, fresh);

  const changed = stale.concat(fresh);
  const olderIds = unique(changed.map(idOf).filter((id) => id < firstIdAt(window.from)));
  const before = await lastSegments(sql, gatewayKey, olderIds, () => window.from);
  const earlier = await earlierSlicesOf(
    sql,
    gatewayKey,
    window,
    before.concat(changed.filter((each) => idOf(each) < firstIdAt(window.from))),
  );

  let later: number[] = [];
  if (window.hasLaterSlices) {
    const atEnd = changed.length === 0 ? [] : changedAtEnd([...before, ...former], [...before, ...segments]);
    const handles = unique(atEnd.flatMap(handlesOf));
    later = later.concat(
      handles.length === 0 ? [] : await slicesLeaningOn(sql, gatewayKey, handles, window.to),
      await momentsDisputedBy(sql, gatewayKey, answered.stale.concat(answered.fresh), window.to),
    );
  }
  return {
    earlier,
    later,
    judge: changed.length === 0 ? [] : [{ type: "judge", from: window.from, to: window.to, connectionIds: olderIds }],
  };
}
