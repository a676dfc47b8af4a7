import { compareText } from "@/lib/base/collections";
import { SECOND } from "@/lib/base/time";
import { THROWAWAY_NAME } from "@/lib/protocol/client-names";
import { DISCOVER, INITIALIZE, INITIALIZED } from "@/lib/protocol/methods";
import { isAccepted } from "./outcome";
import type { Sighting } from "./sighting";

function tieRank({ facts, sender }: Sighting): number {
  const phase = facts.method === DISCOVER ? 0 : facts.method === INITIALIZE ? 1 : facts.method === INITIALIZED ? 2 : 3;
  // A refusal precedes its retry, and a throwaway connection the real one.
  return phase * 4 + (sender.name === THROWAWAY_NAME ? 0 : 2) + (isAccepted(facts) ? 1 : 0);
}

const byTieRank = (a: Sighting, b: Sighting): number =>
  tieRank(a) - tieRank(b) || a.time - b.time || compareText(a.requestId, b.requestId);

/** By time; but where a clock has whole seconds, the protocol's own order decides within the second. */
export function inOrder(requests: Sighting[]): Sighting[] {
  const secondOf = ({ time }: Sighting): number => Math.floor(time / SECOND);
  const coarseSeconds = new Set(requests.filter(({ coarse }) => coarse).map(secondOf));
  const isTie = (a: Sighting, b: Sighting): boolean =>
    a.time === b.time || (secondOf(a) === secondOf(b) && coarseSeconds.has(secondOf(a)));
  return requests.toSorted((a, b) => (isTie(a, b) ? byTieRank(a, b) : a.time - b.time));
}
