import { DAY } from "@/lib/base/time";
import { HEADERLESS_VERSION } from "@/lib/protocol/versions";
import { splitUsage } from "@/lib/traffic/rollups/dimensions";
import type { UsageCell } from "./usage";

/** How one client's caller, with one build, used one version: all that can be said without knowing the list. */
export interface Use {
  caller: string;
  build: string;
  version: string;
  lastAt: number;
  /** When it will have left the version alone for long enough. */
  quietAt: number;
  /** It was seen on a single day. */
  isBrief: boolean;
  /** The other versions that the caller has worked on since, with any build. */
  callerWentOnTo: readonly string[];
  /** Those of them that it worked on with this build. */
  buildWentOnTo: readonly string[];
  /** The other versions that it has worked on with this build, at any time. */
  buildWorkedOn: readonly string[];
}

/** The last working call that shows a version. */
interface Work {
  version: string;
  workedAt: number;
  /** Without inferred calls, which may lack the header, and so be on 2025-03-26 after all. */
  surelyWorkedAt: number;
}

/** The cells of one caller, build and version, added up. */
interface Track extends Work {
  first: number;
  last: number;
  longestGap: number;
}

/** By caller and build. Gaps inside a cell are too short to matter. */
function tracksOf(cells: UsageCell[]): Map<string, Track[]> {
  const tracks = new Map<string, Track[]>();
  for (const { value, kind, first, last } of cells.toSorted((a, b) => a.first - b.first)) {
    const { version, role, basis } = kind;
    const ofBuild = tracks.get(value);
    let track = ofBuild?.find((each) => each.version === version);
    if (!track) {
      track = { version, workedAt: 0, surelyWorkedAt: 0, first, last, longestGap: 0 };
      tracks.set(value, ofBuild ? [...ofBuild, track] : [track]);
    }
    track.longestGap = Math.max(track.longestGap, first - track.last);
    track.last = Math.max(track.last, last);
    // A call without the header is no move: its client still depends on the version of its handshake.
    if (role !== "working" || basis === "assumed") continue;
    track.workedAt = Math.max(track.workedAt, last);
    if (basis !== "inferred") track.surelyWorkedAt = Math.max(track.surelyWorkedAt, last);
  }
  return tracks;
}

/** The latest work on each version. */
function together(some: Work[], others: Work[]): Work[] {
  const works = some.filter(({ version }) => !others.some((other) => other.version === version));
  for (const { version, workedAt, surelyWorkedAt } of others) {
    const same = some.find((each) => each.version === version);
    works.push({
      version,
      workedAt: Math.max(workedAt, same?.workedAt ?? 0),
      surelyWorkedAt: Math.max(surelyWorkedAt, same?.surelyWorkedAt ?? 0),
    });
  }
  return works;
}

const NONE: readonly string[] = [];

function othersWorkedOn(works: Work[], left: string, since: number): readonly string[] {
  let versions = NONE;
  for (const { version, workedAt, surelyWorkedAt } of works) {
    const at = left === HEADERLESS_VERSION ? surelyWorkedAt : workedAt;
    if (version !== left && at > since) versions = versions === NONE ? [version] : [...versions, version];
  }
  return versions;
}

/** @param cells Those of one client that count as a use. */
export function usesIn(cells: UsageCell[]): Use[] {
  const deployments: { caller: string; build: string; tracks: Track[] }[] = [];
  const workOf = new Map<string, Work[]>();
  for (const [value, tracks] of tracksOf(cells)) {
    const { caller, build } = splitUsage(value);
    const known = workOf.get(caller);
    workOf.set(caller, known ? together(known, tracks) : tracks);
    deployments.push({ caller, build, tracks });
  }

  const uses: Use[] = [];
  for (const { caller, build, tracks } of deployments) {
    for (const { version, first, last, longestGap } of tracks) {
      uses.push({
        caller,
        build,
        version,
        lastAt: last,
        quietAt: last + Math.max(DAY, 2 * longestGap),
        isBrief: last - first < DAY,
        callerWentOnTo: othersWorkedOn(workOf.get(caller) ?? [], version, last),
        buildWentOnTo: othersWorkedOn(tracks, version, last),
        buildWorkedOn: othersWorkedOn(tracks, version, 0),
      });
    }
  }
  return uses;
}
