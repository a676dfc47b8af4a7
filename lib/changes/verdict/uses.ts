import { getOrCreate } from "@/lib/base/collections";
import { DAY, floorTo, type Range } from "@/lib/base/time";
import { HEADERLESS_VERSION } from "@/lib/protocol/versions";
import type { BlockedHandshakes } from "@/lib/traffic/connections/findings.sql";
import { spanOf, stretchesOf } from "@/lib/traffic/gaps";
import { isUse } from "@/lib/traffic/reads/figures";
import { type Kinds, splitUsage } from "@/lib/traffic/rollups/dimensions";
import type { Cell } from "@/lib/traffic/rollups/tally";

export type UsageCell = Cell<Kinds["usage"]>;

/** Working calls, and handshakes other than those of blocked connections. */
export function usesAmong(cells: UsageCell[], blocked: BlockedHandshakes[], step: number): UsageCell[] {
  const blockedCounts = new Map(
    blocked.map(({ clientId, caller, build, version, start, count }) => [
      `${clientId} ${caller}\n${build} ${version} ${start}`,
      count,
    ]),
  );
  const everBlocked = new Set(blocked.map(({ clientId }) => clientId));
  const handshakes = new Map<string, UsageCell[]>();
  const uses: UsageCell[] = [];
  for (const cell of cells) {
    if (!isUse(cell.kind)) continue;
    if (cell.kind.role === "working" || !everBlocked.has(cell.clientId)) uses.push(cell);
    else
      getOrCreate(
        handshakes,
        `${cell.clientId} ${cell.value} ${cell.kind.version} ${floorTo(cell.first, step)}`,
        () => [],
      ).push(cell);
  }
  for (const [key, ofStep] of handshakes) {
    if (ofStep.reduce((total, { count }) => total + count, 0) > (blockedCounts.get(key) ?? 0)) uses.push(...ofStep);
  }
  return uses;
}

/** How one client's caller, with one build, stands with one removed version. */
export interface Standing {
  caller: string;
  build: string;
  version: string;
  lastUsedAt: number;
  /** `rhythmUnknown`: it was replaced by another build, but was seen too briefly to tell whether it runs again. */
  outcome: "moved" | "tested" | "rhythmUnknown" | "breaks";
  /** The caller has worked on a remaining version since. */
  hasSuccessor: boolean;
  /** This build has worked on a remaining version at some time. */
  recovers: boolean;
  /** How long it must leave the version alone. */
  quietNeeded: number;
}

export const isExcused = ({ outcome }: Standing): boolean => outcome === "moved" || outcome === "tested";

class LatestWork {
  readonly byCallerAndBuild = new Map<string, number>();
  readonly byCaller = new Map<string, number>();

  add({ value, last }: UsageCell): void {
    if (last <= (this.byCallerAndBuild.get(value) ?? 0)) return;
    const { caller } = splitUsage(value);
    this.byCallerAndBuild.set(value, last);
    this.byCaller.set(caller, Math.max(last, this.byCaller.get(caller) ?? 0));
  }
}

function longestGap(stretches: Range[]): number {
  return stretches.reduce((longest, { from }, i) => Math.max(longest, from - (stretches[i - 1]?.to ?? from)), 0);
}

/**
 * @param uses Those of one client. Gaps inside a cell are too short to matter.
 * @param isNamed Calls with neither a name nor a caller may be anyone's, so one cannot excuse another.
 */
export function standingsOf(
  uses: UsageCell[],
  isNamed: boolean,
  removed: string[],
  remaining: string[],
  end: number,
): Standing[] {
  const onRemoved = new Map<string, UsageCell[]>();
  for (const cell of uses)
    if (removed.includes(cell.kind.version))
      getOrCreate(onRemoved, `${cell.kind.version}${cell.value}`, () => []).push(cell);
  if (onRemoved.size === 0) return [];

  // An inferred call may lack the header, and so be on 2025-03-26 after all.
  const [anyBasis, notInferred] = [new LatestWork(), new LatestWork()];
  for (const cell of uses) {
    // A call without the header is no move: its client still depends on the version of its handshake.
    if (cell.kind.role !== "working" || cell.kind.basis === "assumed" || !remaining.includes(cell.kind.version))
      continue;
    anyBasis.add(cell);
    if (cell.kind.basis !== "inferred") notInferred.add(cell);
  }

  return [...onRemoved.values()].map((cells) => {
    const [{ value, kind }] = cells as [UsageCell];
    const { caller, build } = splitUsage(value);
    const work = kind.version === HEADERLESS_VERSION ? notInferred : anyBasis;
    const stretches = stretchesOf(cells.map(spanOf), 0);
    const [firstUsedAt, lastUsedAt] = [stretches[0]?.from ?? 0, stretches.at(-1)?.to ?? 0];
    const quietNeeded = Math.max(DAY, 2 * longestGap(stretches));
    const isIdentified = isNamed || caller !== "";
    const hasSuccessor = isIdentified && (work.byCaller.get(caller) ?? 0) > lastUsedAt;
    const wasReplaced = (work.byCallerAndBuild.get(value) ?? 0) <= lastUsedAt;

    let outcome: Standing["outcome"] = "breaks";
    if (hasSuccessor && end - lastUsedAt >= quietNeeded)
      outcome = wasReplaced && lastUsedAt - firstUsedAt < DAY ? "rhythmUnknown" : "moved";
    return {
      caller,
      build,
      version: kind.version,
      lastUsedAt,
      outcome,
      hasSuccessor,
      recovers: isIdentified && work.byCallerAndBuild.has(value),
      quietNeeded,
    };
  });
}
