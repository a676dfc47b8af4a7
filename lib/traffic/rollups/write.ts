import { groupBy, itemAt } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, HOUR, type Range } from "@/lib/base/time";
import type { Dimension, Kinds } from "./dimensions";
import { replaceFirstUses } from "./first-use.sql";
import { type Bucket, readBuckets, replaceBuckets } from "./rollups.sql";
import { Tally } from "./tally";

/** Each grain is summed from the one before it. */
export const GRAINS: readonly number[] = [HOUR, 6 * HOUR, DAY];

function sumInto(grain: number, finer: Bucket[]): Bucket[] {
  return [...groupBy(finer, ({ dimension, start }) => `${dimension} ${floorTo(start, grain)}`).values()].map(
    (parts) => {
      const tally = new Tally<Kinds[Dimension]>();
      for (const { cells } of parts) tally.addAll(cells);
      const { dimension, start } = itemAt(parts, 0);
      return { dimension, start: floorTo(start, grain), cells: tally.cells };
    },
  );
}

/** Replaces the rollups of whole hours, and all that is summed from them. Nothing is ever incremented in place. */
export async function writeRollups(
  sql: Sql,
  gatewayKey: number,
  dimensions: Dimension[],
  hours: Range,
  hourly: Bucket[],
): Promise<void> {
  let span = { ...hours, grain: HOUR };
  let buckets = hourly;
  for (const grain of GRAINS) {
    if (grain > span.grain) {
      const wider = { from: floorTo(span.from, grain), to: ceilTo(span.to, grain), grain };
      const margins = [
        { ...span, from: wider.from, to: span.from },
        { ...span, from: span.to, to: wider.to },
      ];
      buckets = sumInto(grain, [...buckets, ...(await readBuckets(sql, gatewayKey, dimensions, margins))]);
      span = wider;
    }
    await replaceBuckets(sql, gatewayKey, dimensions, span, buckets);
  }
  if (dimensions.includes("usage")) {
    await replaceFirstUses(
      sql,
      gatewayKey,
      span,
      buckets.filter((bucket): bucket is Bucket<"usage"> => bucket.dimension === "usage"),
    );
  }
}
