import { gather, unique } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import type { Range } from "@/lib/base/time";
import { type Answer, DISPUTE_LASTS } from "../connections/answers";
import { answersBefore } from "../connections/answers.sql";
import { type Connection, firstIdAt, NEGOTIATION_LASTS, type Segment } from "../connections/connection";
import { isModernCall, type LinkedSlice, Linker, REPLICAS_WITHIN } from "../connections/linker";
import { awaitingReplicas, lastSegments, latestInLanes } from "../connections/segments.sql";
import { keyOf, type Sighting } from "../sighting";

type Unlinked = Range & { requests: Sighting[] };

function keysOfModernCalls(slices: Unlinked[], before: number): string[] {
  const keys = new Set<string>();
  for (const request of gather(slices, ({ from, requests }) => (from < before ? requests : []))) {
    const key = keyOf(request.sender);
    if (key !== undefined && isModernCall(request)) keys.add(key);
  }
  return [...keys];
}

/**
 * Links a window's slices. It starts with no earlier connection, and looks back in the lanes that turn out to need
 * it, all at once rather than with a query per request.
 */
export async function linkSlices(
  sql: Sql,
  gatewayKey: number,
  { from }: Range,
  slices: Unlinked[],
  handshakes: Answer[],
): Promise<LinkedSlice[]> {
  const disputable = unique(handshakes.filter(({ at }) => at < from + DISPUTE_LASTS).map(({ key }) => key));
  const answers = await answersBefore(sql, gatewayKey, disputable, from);
  const replicaKeys = keysOfModernCalls(slices, from + REPLICAS_WITHIN);
  const awaiting = await awaitingReplicas(sql, gatewayKey, replicaKeys, { from: from - REPLICAS_WITHIN, to: from });
  const earlier = new Map<number, Segment>(awaiting.map((segment) => [segment.connection.id, segment]));
  const searchedFrom = new Map<string, number>();
  const completeFrom = (lane: string): number => searchedFrom.get(lane) ?? firstIdAt(from);

  async function link(part: Unlinked[]): Promise<LinkedSlice[]> {
    const linker = new Linker({ segments: [...earlier.values()], firstId: firstIdAt(from), searchedFrom, answers });
    const linked = part.map((slice) => linker.link(slice.from, slice.requests));

    const known = earlier.size;
    const lanes = [...linker.uncertainLanes].map(([key, lane]) => ({ ...lane, key, below: completeFrom(key) }));
    // A caller is only the last resort, and may have a great many connections to go through.
    for (const byCaller of [false, true]) {
      if (earlier.size > known) break;
      const wanted = lanes.filter(({ by }) => (by === "caller") === byCaller);
      const found = await latestInLanes(sql, gatewayKey, wanted, from);
      for (const { key } of wanted) searchedFrom.set(key, found.get(key)?.connection.id ?? 0);
      for (const segment of found.values()) earlier.set(segment.connection.id, segment);
    }
    const isCertain = earlier.size === known && lanes.every(({ key }) => completeFrom(key) === 0);
    return isCertain ? linked : link(part);
  }

  // Most of what looks back does so at the start, so a long window is usually linked only once.
  if (slices.length > 3) await link(slices.slice(0, 1));
  return link(slices);
}

/** The connections whose negotiation goes on after the window, as it left them. */
export async function settledLater(
  sql: Sql,
  gatewayKey: number,
  { to }: Range,
  linked: LinkedSlice[],
): Promise<Map<number, Connection>> {
  const settledBy = new Map<number, number>();
  for (const connection of gather(linked, ({ links }) => links)) {
    if (connection && connection.openedAt + NEGOTIATION_LASTS >= to)
      settledBy.set(connection.id, connection.openedAt + NEGOTIATION_LASTS + 1);
  }
  const last = await lastSegments(sql, gatewayKey, [...settledBy.keys()], (id) => settledBy.get(id) ?? to);
  return new Map(last.filter(({ slice }) => slice >= to).map(({ connection }) => [connection.id, connection]));
}
