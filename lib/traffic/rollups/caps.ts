import { compareText } from "@/lib/base/collections";
import { isDated } from "@/lib/protocol/versions";
import { OTHERS } from "../vocabulary";
import type { Dimension } from "./dimensions";
import { type Cell, Tally } from "./tally";

/* Names come from strangers, so an hour keeps only the commonest. */

const MAX_NAMES = 2000;
const MAX_UNDATED_VERSIONS = 10;
const MAX_VERSIONS = 30;

function rarest<Kind>(cells: Cell<Kind>[], nameOf: (cell: Cell<Kind>) => string, limit: number): string[] {
  if (cells.length <= limit) return [];
  const counts = new Map<string, number>();
  for (const cell of cells) {
    const name = nameOf(cell);
    if (name !== "" && name !== OTHERS) counts.set(name, (counts.get(name) ?? 0) + cell.count);
  }
  if (counts.size <= limit) return [];
  const ranked = [...counts].sort(([a, countA], [b, countB]) => countB - countA || compareText(a, b));
  return ranked.slice(limit).map(([name]) => name);
}

const versionOf = ({ kind }: Cell<unknown>): string => (kind as { version?: string }).version ?? "";

function rareVersions<Kind>(cells: Cell<Kind>[]): Set<string> {
  if (new Set(cells.map(versionOf)).size <= MAX_UNDATED_VERSIONS) return new Set();
  const byShape = Map.groupBy(cells, (cell) => isDated(versionOf(cell)));
  return new Set([
    ...rarest(byShape.get(true) ?? [], versionOf, MAX_VERSIONS),
    ...rarest(byShape.get(false) ?? [], versionOf, MAX_UNDATED_VERSIONS),
  ]);
}

export function capped<Kind>(dimension: Dimension, cells: Cell<Kind>[]): Cell<Kind>[] {
  // A usage's value begins with the caller, who is authenticated, and whom the verdict must not lose.
  const nameStart = ({ value }: Cell<Kind>): number => (dimension === "usage" ? value.indexOf("\n") + 1 : 0);
  const nameOf = (cell: Cell<Kind>): string => cell.value.slice(nameStart(cell));
  const groups = dimension === "trait" ? [...Map.groupBy(cells, ({ kind }) => kind).values()] : [cells];
  const names = new Set(groups.flatMap((group) => rarest(group, nameOf, MAX_NAMES)));
  const versions = rareVersions(cells);
  if (names.size + versions.size === 0) return cells;

  const tally = new Tally<Kind>();
  const kinds = new Map<Kind, Kind>();
  for (const cell of cells) {
    const { clientId, value, kind, first, last, count } = cell;
    const keptValue = names.has(nameOf(cell)) ? value.slice(0, nameStart(cell)) + OTHERS : value;
    const keptKind = versions.has(versionOf(cell))
      ? kinds.getOrInsertComputed(kind, () => ({ ...kind, version: OTHERS }))
      : kind;
    tally.add(clientId, keptValue, keptKind, first, last, count);
  }
  return tally.cells;
}
