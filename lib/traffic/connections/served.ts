import { getOrCreate } from "@/lib/base/collections";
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

function noteSigns(facts: Facts, note: (version: string | undefined, served: boolean) => void): void {
  const role = roleOf(facts);
  const named = namedVersionOf(facts) ?? (facts.header === "" ? HEADERLESS_VERSION : undefined);
  if (refusalOf(facts) === "version") {
    // A modern version that is refused in a handshake may still be served.
    if (facts.method !== INITIALIZE || isLegacy(named)) note(facts.refusedVersion ?? named, false);
  } else if (role === "other") {
    return;
  } else if (facts.method === INITIALIZE) {
    if (isLegacy(named) && named !== facts.answered) note(named, false);
    note(facts.answered, true);
  } else {
    note(named, true);
  }
  if (facts.supported === undefined || role === "working") return;
  for (const version of new Set([...PUBLISHED_VERSIONS, ...facts.supported])) {
    const served = listedAsServed(facts.supported, version);
    if (served !== undefined) note(version, served);
  }
}

/** The signs in one slice's requests, leaving out those that repeat the one before. */
export function signsIn(requests: Sighting[]): Sign[] {
  const byVersion = new Map<string, Sign[]>();
  for (const { time, facts } of requests.toSorted((a, b) => a.time - b.time)) {
    noteSigns(facts, (version, served) => {
      if (!isDated(version)) return;
      const signs = getOrCreate(byVersion, version, () => []);
      const last = signs.at(-1);
      if (last?.served === served) return;
      if (last?.at === time) last.served = served;
      else signs.push({ at: time, version, served });
    });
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
      const changes = getOrCreate(this.changes, sign.version, () => []);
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
