import { itemAt, sum } from "@/lib/base/collections";
import { floorTo, HOUR } from "@/lib/base/time";
import type { BlockedHandshakes } from "@/lib/traffic/connections/findings.sql";
import { isUse } from "@/lib/traffic/reads/figures";
import { joinUsage, type Kinds, splitUsage } from "@/lib/traffic/rollups/dimensions";
import type { PackedBucket } from "@/lib/traffic/rollups/rollups.sql";
import { type Cell, cellAt, NUMBERS_PER_CELL } from "@/lib/traffic/rollups/tally";

export type UsageCell = Cell<Kinds["usage"]>;

/** Gaps between uses matter from 12 hours on, so none may hide in a cell. */
export const USAGE_STEP: number = 6 * HOUR;

/** Cells stay packed until their client's are asked for: a large gateway has too many to keep as objects. */
export class Usage {
  /** For each client, pairs of a bucket and a position in it. */
  private readonly places = new Map<number, number[]>();
  private readonly buckets: PackedBucket<"usage">[];
  readonly clientIds: number[];

  constructor(buckets: PackedBucket<"usage">[]) {
    this.buckets = buckets.toSorted((a, b) => a.from - b.from);
    const none = (): number[] => [];
    for (const [bucket, { packed }] of this.buckets.entries()) {
      for (let at = 0; at < packed.numbers.length; at += NUMBERS_PER_CELL)
        this.places.getOrInsertComputed(packed.numbers[at] as number, none).push(bucket, at);
    }
    this.clientIds = [...this.places.keys()];
  }

  builds(): string[] {
    const builds = new Set<string>();
    for (const { packed } of this.buckets) for (const value of packed.values) builds.add(splitUsage(value).build);
    return [...builds];
  }

  cellsOf(clientId: number): UsageCell[] {
    const places = this.places.get(clientId) ?? [];
    const cells: UsageCell[] = [];
    for (let i = 0; i < places.length; i += 2) {
      const { packed, from } = itemAt(this.buckets, places[i] as number);
      cells.push(cellAt(packed, from, places[i + 1] as number));
    }
    return cells;
  }
}

/** Of one client's cells: working calls, and handshakes other than those of blocked connections. */
export function countingAsUse(cells: UsageCell[], blocked: BlockedHandshakes[]): UsageCell[] {
  const uses = cells.filter(({ kind }) => isUse(kind));
  if (blocked.length === 0) return uses;
  const blockedCounts = new Map(
    blocked.map(({ caller, build, version, start, count }) => [
      `${joinUsage(caller, build)} ${version} ${start}`,
      count,
    ]),
  );
  const handshakes = Map.groupBy(
    uses.filter(({ kind }) => kind.role !== "working"),
    ({ value, kind, first }) => `${value} ${kind.version} ${floorTo(first, USAGE_STEP)}`,
  );
  return [
    ...uses.filter(({ kind }) => kind.role === "working"),
    ...[...handshakes].flatMap(([key, own]) =>
      sum(own.map(({ count }) => count)) > (blockedCounts.get(key) ?? 0) ? own : [],
    ),
  ];
}
