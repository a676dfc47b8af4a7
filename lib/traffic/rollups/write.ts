import { itemAt } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import { DAY, floorTo, HOUR, type Range, within } from "@/lib/base/time";
import { finerThan, GRAINS, lengthOf, nodeAt } from "../slices/tiling";
import { capped } from "./caps";
import type { Dimension, Kinds } from "./dimensions";
import { replaceFirstUses } from "./first-use.sql";
import {
  type Bucket,
  type PackedBucket,
  readBuckets,
  readPacked,
  replaceBuckets,
  type Span,
  spanOfNode,
} from "./rollups.sql";
import { type Cell, Tally } from "./tally";

/* Each bucket is the sum of the next shorter ones, down to the slices. Nothing is ever incremented in place. */

function sumInto(grain: number, finer: (Bucket | PackedBucket)[]): Bucket[] {
  return [...Map.groupBy(finer, ({ dimension, from }) => `${dimension} ${floorTo(from, grain)}`).values()].map(
    (parts) => {
      const first = itemAt(parts, 0);
      const { dimension } = first;
      const node = { dimension, ...nodeAt(first.from, grain) };
      if (parts.length === 1 && "cells" in first) return { ...node, cells: first.cells };
      const tally = new Tally<Kinds[Dimension]>();
      for (const part of parts) {
        if ("cells" in part) tally.addAll(part.cells);
        else tally.addPacked(part.packed, part.from);
      }
      return { ...node, cells: grain <= HOUR ? capped(dimension, tally.cells) : tally.cells };
    },
  );
}

export interface Counted<Name extends Dimension> extends Range {
  cells: Record<Name, Cell<Kinds[Dimension]>[]>;
}

/** Replaces the rollups of these slices with those of their parts, which are the slices themselves unless they were cut. */
export async function writeSlices<Name extends Dimension>(
  sql: Sql,
  gatewayKey: number,
  dimensions: Name[],
  slices: Range[],
  parts: Counted<Name>[],
): Promise<void> {
  const buckets: Bucket[] = [];
  for (const slice of slices) {
    const own = parts.filter(({ from }) => within(from, slice));
    let level: Bucket[] = [];
    for (const grain of GRAINS.filter((each) => each <= lengthOf(slice))) {
      const leaves = own
        .filter((part) => lengthOf(part) === grain)
        .flatMap(({ from, to, cells }) =>
          dimensions.map((dimension) => ({ dimension, from, to, cells: cells[dimension] })),
        );
      level = [...sumInto(grain, level), ...leaves];
      buckets.push(...level);
    }
  }
  await replaceBuckets(sql, gatewayKey, dimensions, slices.map(spanOfNode), buckets);
}

/** The parts of the nodes that are not among `known`, as spans of the next shorter grain. */
function spansAround(nodes: Range[], known: Range[], grain: number): Span[] {
  const starts = new Set(known.map(({ from }) => from));
  const spans: Span[] = [];
  for (const node of nodes) {
    for (let from = node.from; from < node.to; from += grain) {
      const open = spans.at(-1);
      if (starts.has(from)) continue;
      if (open?.to === from) open.to += grain;
      else spans.push({ from, to: from + grain, grain });
    }
  }
  return spans;
}

async function sumDay(
  sql: Sql,
  gatewayKey: number,
  dimensions: Dimension[],
  slices: Range[],
): Promise<Map<number, number>> {
  const day = nodeAt(itemAt(slices, 0).from, DAY);
  const hasUsage = dimensions.includes("usage");
  const [formerUsage] = hasUsage ? await readBuckets(sql, gatewayKey, ["usage"], [spanOfNode(day)]) : [];

  let summed: Range[] = [];
  let level: Bucket[] = [];
  for (const grain of GRAINS) {
    const starts = new Set(slices.filter((slice) => lengthOf(slice) < grain).map(({ from }) => floorTo(from, grain)));
    if (starts.size === 0) continue;
    const nodes = [...starts].sort((a, b) => a - b).map((start) => nodeAt(start, grain));
    const others = await readPacked(sql, gatewayKey, dimensions, spansAround(nodes, summed, finerThan(grain) ?? grain));
    level = sumInto(grain, [...level, ...others]);
    summed = nodes;
    await replaceBuckets(sql, gatewayKey, dimensions, nodes.map(spanOfNode), level);
  }
  if (!hasUsage) return new Map();
  const usage = level.find((bucket): bucket is Bucket<"usage"> => bucket.dimension === "usage");
  return replaceFirstUses(sql, gatewayKey, day.from, formerUsage?.cells ?? [], usage?.cells ?? []);
}

/** Sums afresh every bucket above these slices. Returns the clients whose history has changed, and from when. */
export async function sumAbove(
  sql: Sql,
  gatewayKey: number,
  dimensions: Dimension[],
  slices: Range[],
): Promise<Map<number, number>> {
  const changed = new Map<number, number>();
  for (const ofDay of Map.groupBy(slices, ({ from }) => floorTo(from, DAY)).values()) {
    for (const [clientId, at] of await sumDay(sql, gatewayKey, dimensions, ofDay))
      changed.set(clientId, Math.min(at, changed.get(clientId) ?? at));
  }
  return changed;
}
