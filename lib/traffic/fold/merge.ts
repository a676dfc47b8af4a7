import { compareText, groupBy } from "@/lib/base/collections";
import { floorTo, HOUR, type Range, SECOND, within } from "@/lib/base/time";
import { THROWAWAY_NAME } from "@/lib/protocol/client-names";
import { DISCOVER, INITIALIZE, INITIALIZED } from "@/lib/protocol/methods";
import type { StoredBlock } from "../blocks/blocks.sql";
import { isAccepted } from "../outcome";
import { mergeSightings, type Sighting } from "../sighting";

export interface Merged {
  /** Each hour's requests in order, the hours next to the window included. */
  hours: Map<number, Sighting[]>;
  /** Requests of the hour before the window, to which records in the window add something. */
  handedBack: Sighting[];
  /** Records in the hour after the window that belong to requests inside it. */
  takenOver: Sighting[];
}

function tieRank({ facts, sender }: Sighting): number {
  const phase = facts.method === DISCOVER ? 0 : facts.method === INITIALIZE ? 1 : facts.method === INITIALIZED ? 2 : 3;
  // A refusal precedes its retry, and a throwaway connection the real one.
  return phase * 4 + (sender.name === THROWAWAY_NAME ? 0 : 2) + (isAccepted(facts) ? 1 : 0);
}

/** By time; but where a clock has whole seconds, the protocol's own order decides within the second. */
export function inOrder(requests: Sighting[]): Sighting[] {
  const coarseSeconds = new Set(requests.filter(({ coarse }) => coarse).map(({ time }) => floorTo(time, SECOND)));
  const clock = (time: number): number => (coarseSeconds.has(floorTo(time, SECOND)) ? floorTo(time, SECOND) : time);
  return requests
    .map((request) => ({ request, at: coarseSeconds.size > 0 ? clock(request.time) : request.time }))
    .sort(
      (a, b) =>
        a.at - b.at ||
        tieRank(a.request) - tieRank(b.request) ||
        a.request.time - b.request.time ||
        compareText(a.request.requestId, b.request.requestId),
    )
    .map(({ request }) => request);
}

/** Merges by request id. A request belongs to the hour of its earliest record, and takes records from the next hour too. */
export function mergeBlocks(blocks: StoredBlock[], window: Range): Merged {
  const byHour = new Map<number, Map<string, Sighting>>();
  const handedBack = new Map<string, Sighting>();
  const takenOver: Sighting[] = [];

  for (const [hour, ofHour] of groupBy(blocks, (block) => block.hour)) {
    const previous = byHour.get(hour - HOUR);
    const own = new Map<string, Sighting>();
    byHour.set(hour, own);
    for (const { sightings } of ofHour) {
      for (const sighting of sightings) {
        const { requestId } = sighting;
        const home = previous?.has(requestId) ? previous : own;
        const known = home.get(requestId);
        const merged = known ? mergeSightings(known, sighting) : sighting;
        home.set(requestId, merged);
        if (home === own) continue;
        if (hour === window.from && merged !== known) handedBack.set(requestId, merged);
        if (!within(hour, window)) takenOver.push(sighting);
      }
    }
  }
  const hours = new Map([...byHour].map(([hour, requests]) => [hour, inOrder([...requests.values()])]));
  return { hours, handedBack: [...handedBack.values()], takenOver };
}
