import { sum } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { pool } from "@/lib/base/sql";
import { HOUR, iso, type Range } from "@/lib/base/time";
import { vouchedRanges } from "../coverage.sql";
import { gapsIn, spanOf, stepToFindGapsOf, stretchesOf, vouchedBy } from "../gaps";
import type { Kinds } from "../rollups/dimensions";
import { readCells } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { getSources, Summary } from "../schemas";
import { SIGNALS, type Signal, SOURCE_KINDS, SOURCE_NAMES, type SourceName, shows, sourcesIn } from "../source-kinds";
import { latest } from "./figures";
import { type Filter, scopeOf } from "./scope";

type SourceCell = Cell<Kinds["source"]>;

const total = (cells: SourceCell[]): number => sum(cells.map(({ count }) => count));
const has = (cell: SourceCell, name: SourceName): boolean => (cell.kind.sources & SOURCE_KINDS[name].bit) !== 0;

/** What a request with one source shows, that source has seen. */
const showsAlone = ({ kind }: SourceCell, signal: Signal): boolean =>
  sourcesIn(kind.sources).length === 1 && (signal === "caller" ? kind.hasCaller : shows(kind.sources, signal));

export function coverageOf(cells: SourceCell[]): Summary["coverage"] {
  const counted = cells.filter(({ kind }) => !kind.ignored);
  const shares = SIGNALS.map((signal) => {
    const seeing = counted.filter(({ kind }) => (signal === "caller" ? kind.hasCaller : shows(kind.sources, signal)));
    return [signal, total(seeing) / (total(counted) || 1)];
  });
  return Object.fromEntries(shares);
}

const inIso = ({ from, to }: Range): { from: string; to: string } => ({ from: iso(from), to: iso(to) });

export async function sources(gatewayId: string, filter: Filter): Promise<Reply<typeof getSources>> {
  const { gatewayKey, range, quietHours } = await scopeOf(gatewayId, filter);
  const quiet = quietHours * HOUR;
  const { source: cells } = await readCells(gatewayKey, ["source"], range, stepToFindGapsOf(quiet));
  const untilNow = { from: range.from, to: Math.max(Math.min(range.to, Date.now()), range.from) };
  return {
    sources: SOURCE_NAMES.map((name) => {
      const own = cells.filter((cell) => has(cell, name));
      const counted = own.filter(({ kind }) => !kind.ignored);
      const last = latest(own);
      return {
        name,
        sees: SIGNALS.filter(
          (signal) => SOURCE_KINDS[name].sees.includes(signal) || own.some((cell) => showsAlone(cell, signal)),
        ),
        requests: total(counted),
        joined: total(counted.filter(({ kind }) => sourcesIn(kind.sources).length > 1)),
        ignored: total(own) - total(counted),
        lastAt: last ? iso(last.last) : null,
        stretches: stretchesOf(own.map(spanOf), quiet).map(inIso),
      };
    }),
    gaps: gapsIn(untilNow, [...vouchedBy(cells), ...(await vouchedRanges(pool(), gatewayKey, untilNow))], quiet).map(
      inIso,
    ),
    coverage: coverageOf(cells),
  };
}
