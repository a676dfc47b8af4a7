import { unique } from "@/lib/base/collections";
import type { Revision } from "@/lib/gateways/find";
import { INITIALIZE } from "@/lib/protocol/methods";
import { HEADERLESS_VERSION, isDated, isLegacy, listedAsServed, PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import { namedVersionOf, refusalOf, roleOf } from "../outcome";
import type { Facts, Sighting } from "../sighting";

const MAX_VERSIONS = 30;

/** A moment at which traffic showed that the gateway served a version, or did not. */
export interface Sign {
  at: number;
  version: string;
  served: boolean;
}

type Shown = [version: string | undefined, served: boolean | undefined];

function shownByOutcome(facts: Facts): Shown[] {
  const named = namedVersionOf(facts) ?? (facts.header === "" ? HEADERLESS_VERSION : undefined);
  if (refusalOf(facts) === "version") {
    // A modern version that is refused in a handshake may still be served.
    return facts.method !== INITIALIZE || isLegacy(named) ? [[facts.refusedVersion ?? named, false]] : [];
  }
  if (facts.method !== INITIALIZE) return [[named, true]];
  const declined = isLegacy(named) && named !== facts.answered ? named : undefined;
  return [
    [declined, false],
    [facts.answered, true],
  ];
}

/** What a request with these facts shows of the gateway's list. */
function signsOf(facts: Facts): Omit<Sign, "at">[] {
  const [role, { supported }] = [roleOf(facts), facts];
  if (role === "other" && refusalOf(facts) !== "version") return [];
  const listed =
    supported === undefined || role === "working"
      ? []
      : unique([...PUBLISHED_VERSIONS, ...supported]).map(
          (version): Shown => [version, listedAsServed(supported, version)],
        );
  return [...shownByOutcome(facts), ...listed].flatMap(([version, served]) =>
    isDated(version) && served !== undefined ? { version, served } : [],
  );
}

/** The signs in one slice's requests, leaving out those that repeat the one before. */
export function signsIn(requests: Sighting[]): Sign[] {
  const byFacts = new Map<Facts, Omit<Sign, "at">[]>();
  const byVersion = new Map<string, Sign[]>();
  for (const { time, facts } of requests.toSorted((a, b) => a.time - b.time)) {
    for (const { version, served } of byFacts.getOrInsertComputed(facts, () => signsOf(facts))) {
      const signs = byVersion.getOrInsertComputed(version, () => []);
      const last = signs[signs.length - 1];
      if (last?.served === served) continue;
      if (last?.at === time) last.served = served;
      else signs.push({ at: time, version, served });
    }
  }
  return [...byVersion.values()].flat();
}

/** Those of the signs that say something new, given the versions that were served before them. */
export function turnsAmong(signs: Sign[], servedBefore: string[]): Sign[] {
  const served = new Set(servedBefore);
  return signs
    .toSorted((a, b) => a.at - b.at)
    .filter((sign) =>
      sign.served ? !served.has(sign.version) && served.add(sign.version) : served.delete(sign.version),
    );
}

/** What a gateway served when: by its revisions, and before the first of them by its traffic. */
export class ServedHistory {
  private readonly changes = new Map<string, Sign[]>();

  /** Both in order of time. */
  constructor(
    private readonly revisions: Revision[],
    signs: Sign[],
  ) {
    for (const sign of signs) {
      // Anyone can have a made-up version refused, and no gateway serves more than a few.
      if (!this.changes.has(sign.version) && (!sign.served || this.changes.size >= MAX_VERSIONS)) continue;
      const changes = this.changes.getOrInsertComputed(sign.version, () => []);
      if (changes.at(-1)?.served !== sign.served) changes.push(sign);
    }
  }

  declaredAt(time: number): string[] | undefined {
    const versions = this.revisions.findLast(({ since }) => since <= time)?.supportedVersions;
    return versions?.length ? versions : undefined;
  }

  /** @param ownList The `supported` list that the connection in question was refused with. */
  seenAt(time: number, ownList?: string[]): string[] {
    const candidates = new Set([...this.changes.keys(), ...(ownList ?? [])]);
    return [...candidates].filter(
      (version) =>
        (ownList && listedAsServed(ownList, version)) ??
        this.changes.get(version)?.findLast(({ at }) => at <= time)?.served,
    );
  }
}
