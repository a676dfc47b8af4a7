import { unique } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import { hourOf, type Range } from "@/lib/base/time";
import { findingsOpenedIn } from "../connections/findings.sql";
import { stretchesOf } from "../gaps";
import { tilingOf } from "../slices/slices.sql";
import { countFindings } from "./dimensions";
import { type Counted, sumAbove, writeSlices } from "./write";

/** Counts the findings of these slices by the slices that they are now. */
export async function countFindingsIn(sql: Sql, gatewayKey: number, slices: Range[]): Promise<void> {
  const parts: Counted<"finding">[] = [];
  for (const stretch of stretchesOf(slices, 0)) {
    const findings = await findingsOpenedIn(sql, gatewayKey, stretch);
    if (findings.length === 0) continue;
    const tiling = await tilingOf(sql, gatewayKey, stretch);
    for (const [start, own] of Map.groupBy(findings, ({ openedAt }) => tiling.sliceAt(openedAt).from))
      parts.push({ ...tiling.sliceAt(start), cells: { finding: countFindings(own) } });
  }
  if (slices.length > 0) await writeSlices(sql, gatewayKey, ["finding"], slices, parts);
}

/** After the findings of connections opened at these moments have changed. */
export async function recountFindings(sql: Sql, gatewayKey: number, moments: number[]): Promise<void> {
  const slices = new Map<number, Range>();
  for (const ofHour of Map.groupBy(
    unique(moments).sort((a, b) => a - b),
    hourOf,
  ).values()) {
    const tiling = await tilingOf(sql, gatewayKey, { from: ofHour[0] ?? 0, to: ofHour.at(-1) ?? 0 });
    for (const slice of ofHour.map((moment) => tiling.sliceAt(moment))) slices.set(slice.from, slice);
  }
  await countFindingsIn(sql, gatewayKey, [...slices.values()]);
  await sumAbove(sql, gatewayKey, ["finding"], [...slices.values()]);
}
