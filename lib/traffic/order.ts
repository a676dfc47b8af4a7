import { compareText } from "@/lib/base/collections";
import { floorTo, SECOND } from "@/lib/base/time";
import { THROWAWAY_NAME } from "@/lib/protocol/client-names";
import { DISCOVER, INITIALIZE, INITIALIZED } from "@/lib/protocol/methods";
import { isAccepted } from "./outcome";
import type { Sighting } from "./sighting";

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
    .map((request) => ({
      request,
      at: coarseSeconds.size > 0 ? clock(request.time) : request.time,
      rank: tieRank(request),
    }))
    .sort(
      (a, b) =>
        a.at - b.at ||
        a.rank - b.rank ||
        a.request.time - b.request.time ||
        compareText(a.request.requestId, b.request.requestId),
    )
    .map(({ request }) => request);
}
