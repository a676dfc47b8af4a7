import { gather } from "@/lib/base/collections";
import { pool } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, HOUR, type Range, within } from "@/lib/base/time";
import { readFolded } from "../blocks/read.sql";
import { findingsOpenedIn } from "../connections/findings.sql";
import { frozenBefore } from "../retention/horizon.sql";
import { sliceAt } from "../slices/slices.sql";
import { GRAINS } from "../slices/tiling";
import { countFindings, countRequests, type Dimension, type Kinds } from "./dimensions";
import { type PackedBucket, readPacked, type Span } from "./rollups.sql";
import { type Cell, pack, Tally, unpack } from "./tally";

/** Covers a range with the longest buckets that fit. */
function cover(range: Range, grains: readonly number[]): Span[] {
  const grain = grains.at(-1);
  if (range.from >= range.to || grain === undefined) return [];
  const finer = grains.slice(0, -1);
  const from = ceilTo(range.from, grain);
  const to = floorTo(range.to, grain);
  if (from > to) return cover(range, finer);
  const middle = from < to ? [{ from, to, grain }] : [];
  return [...cover({ from: range.from, to: from }, finer), ...middle, ...cover({ from: to, to: range.to }, finer)];
}

/** Parts a range into whole slices and what is left at its edges. A frozen hour has no parts, and is taken whole. */
async function alignToSlices(gatewayKey: number, range: Range): Promise<{ whole: Range; edges: Range[] }> {
  if (range.from >= range.to || (range.from % HOUR === 0 && range.to % HOUR === 0)) return { whole: range, edges: [] };
  const [horizon, first, last] = await Promise.all([
    frozenBefore(pool(), gatewayKey),
    sliceAt(pool(), gatewayKey, range.from),
    sliceAt(pool(), gatewayKey, range.to),
  ]);
  const from = range.from < horizon || range.from === first.from ? first.from : first.to;
  const to = range.to < horizon ? ceilTo(range.to, HOUR) : last.from;
  if (from > to) return { whole: { from, to: from }, edges: [range] };
  const edges = [
    { from: range.from, to: from },
    { from: to, to: range.to },
  ];
  return { whole: { from, to }, edges: edges.filter((edge) => edge.from < edge.to) };
}

export type CellsOf<Name extends Dimension> = { [Each in Name]: Cell<Kinds[Each]>[] };

async function countEdge(gatewayKey: number, dimensions: Dimension[], edge: Range): Promise<CellsOf<Dimension>> {
  const needsRequests = dimensions.some((dimension) => dimension !== "finding");
  const [requests, findings] = await Promise.all([
    needsRequests ? readFolded(pool(), gatewayKey, { ...edge, withoutIds: true }) : [],
    dimensions.includes("finding") ? findingsOpenedIn(pool(), gatewayKey, edge) : [],
  ]);
  return {
    ...countRequests(requests.filter(({ sighting }) => within(sighting.time, edge))),
    finding: countFindings(findings),
  };
}

/** The exact counts of a range, as they are stored. No bucket crosses a multiple of `step`. */
export async function readRange<Name extends Dimension>(
  gatewayKey: number,
  dimensions: Name[],
  range: Range,
  step: number,
): Promise<PackedBucket<Name>[]> {
  const { whole, edges } = await alignToSlices(gatewayKey, range);
  const spans = cover(
    whole,
    GRAINS.filter((grain) => grain <= Math.max(step, HOUR)),
  );
  async function packEdge(edge: Range): Promise<PackedBucket<Name>[]> {
    const cells: CellsOf<Name> = await countEdge(gatewayKey, dimensions, edge);
    return dimensions.map((dimension) => ({ ...edge, dimension, packed: pack(cells[dimension], edge.from) }));
  }
  return (await Promise.all([readPacked(pool(), gatewayKey, dimensions, spans), ...edges.map(packEdge)])).flat();
}

/** The same as cells. None crosses a multiple of `step`, so its `first` says which step it is in. */
export async function readCells<Name extends Dimension>(
  gatewayKey: number,
  dimensions: Name[],
  range: Range,
  step: number = DAY,
): Promise<CellsOf<Name>> {
  const buckets = await readRange(gatewayKey, dimensions, range, step);
  const cellsOf = (name: Name): Cell<Kinds[Dimension]>[] =>
    gather(buckets, ({ dimension, packed, from }) => (dimension === name ? unpack(packed, from) : []));
  return Object.fromEntries(dimensions.map((name) => [name, cellsOf(name)])) as CellsOf<Name>;
}

/** The same with one cell for the whole range, and perhaps for one client only, which leaves far fewer to go through. */
export async function readTotals<Name extends Dimension>(
  gatewayKey: number,
  dimensions: Name[],
  range: Range,
  onlyClient?: number,
): Promise<CellsOf<Name>> {
  const buckets = await readRange(gatewayKey, dimensions, range, DAY);
  function totalOf(name: Name): Cell<Kinds[Dimension]>[] {
    const tally = new Tally<Kinds[Dimension]>();
    for (const { dimension, packed, from } of buckets)
      if (dimension === name) tally.addPacked(packed, from, onlyClient);
    return tally.cells;
  }
  return Object.fromEntries(dimensions.map((name) => [name, totalOf(name)])) as CellsOf<Name>;
}
