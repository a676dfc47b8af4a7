import { pool } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, type Range, within } from "@/lib/base/time";
import { readFolded } from "../blocks/blocks.sql";
import { findingsOpenedIn } from "../connections/findings.sql";
import { countFindings, countRequests, type Dimension, type Kinds } from "./dimensions";
import { readBuckets, type Span } from "./rollups.sql";
import type { Cell } from "./tally";
import { GRAINS } from "./write";

/** Covers a range with the longest buckets that fit. What is left are the parts of an hour at its edges. */
export function cover(range: Range, grains: readonly number[]): { spans: Span[]; edges: Range[] } {
  const grain = grains.at(-1);
  if (range.from >= range.to) return { spans: [], edges: [] };
  if (grain === undefined) return { spans: [], edges: [range] };

  const finer = grains.slice(0, -1);
  const from = ceilTo(range.from, grain);
  const to = floorTo(range.to, grain);
  if (from > to) return cover(range, finer);
  const [before, after] = [cover({ from: range.from, to: from }, finer), cover({ from: to, to: range.to }, finer)];
  return {
    spans: [...before.spans, ...(from < to ? [{ from, to, grain }] : []), ...after.spans],
    edges: [...before.edges, ...after.edges],
  };
}

export type CellsOf<Name extends Dimension> = { [Each in Name]: Cell<Kinds[Each]>[] };

async function countEdge(gatewayKey: number, dimensions: Dimension[], edge: Range): Promise<CellsOf<Dimension>> {
  const needsRequests = dimensions.some((dimension) => dimension !== "finding");
  const [requests, findings] = await Promise.all([
    needsRequests ? readFolded(pool(), gatewayKey, edge) : [],
    dimensions.includes("finding") ? findingsOpenedIn(pool(), gatewayKey, edge) : [],
  ]);
  return {
    ...countRequests(requests.filter(({ sighting }) => within(sighting.time, edge))),
    finding: countFindings(findings),
  };
}

/** The exact counts of a range. No cell crosses a multiple of `step`, so its `first` says which step it is in. */
export async function readCells<Name extends Dimension>(
  gatewayKey: number,
  dimensions: Name[],
  range: Range,
  step: number = DAY,
): Promise<CellsOf<Name>> {
  const { spans, edges } = cover(
    range,
    GRAINS.filter((grain) => grain <= step),
  );
  const [buckets, ...counted] = await Promise.all([
    readBuckets(pool(), gatewayKey, dimensions, spans),
    ...edges.map((edge) => countEdge(gatewayKey, dimensions, edge)),
  ]);
  const cellsOf = (name: Name): Cell<Kinds[Dimension]>[] =>
    ([] as Cell<Kinds[Dimension]>[]).concat(
      ...buckets.filter(({ dimension }) => dimension === name).map(({ cells }) => cells),
      ...counted.map((edge) => edge[name]),
    );
  return Object.fromEntries(dimensions.map((name) => [name, cellsOf(name)])) as CellsOf<Name>;
}
