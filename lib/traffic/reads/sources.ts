import { sum } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { HOUR, iso, type Range } from "@/lib/base/time";
import type { Kinds } from "../rollups/dimensions";
import { readCells } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { getSources, Summary } from "../schemas";
import { SIGNALS, SOURCE_KINDS, SOURCE_NAMES, type SourceName, sourcesIn } from "../source-kinds";
import { latest } from "./figures";
import { type Filter, scopeOf } from "./scope";

export const LONGEST_QUIET: number = 6 * HOUR;

type SourceCell = Cell<Kinds["source"]>;

const total = (cells: SourceCell[]): number => sum(cells.map(({ count }) => count));
const has = (cell: SourceCell, name: SourceName): boolean => (cell.kind.sources & SOURCE_KINDS[name].bit) !== 0;

export function coverageOf(cells: SourceCell[]): Summary["coverage"] {
  const counted = cells.filter(({ kind }) => !kind.ignored);
  const shares = SIGNALS.map((signal) => {
    const seeing = counted.filter(({ kind }) =>
      signal === "caller"
        ? kind.hasCaller
        : sourcesIn(kind.sources).some((name) => SOURCE_KINDS[name].sees.includes(signal)),
    );
    return [signal, total(seeing) / (total(counted) || 1)];
  });
  return Object.fromEntries(shares);
}

/** Joins what is no further apart than `quiet`. */
export function stretchesOf(covered: Range[], quiet: number): Range[] {
  const stretches: Range[] = [];
  for (const { from, to } of covered.toSorted((a, b) => a.from - b.from)) {
    const open = stretches.at(-1);
    if (open && from - open.to <= quiet) open.to = Math.max(open.to, to);
    else stretches.push({ from, to });
  }
  return stretches;
}

/** The parts of the range, longer than `quiet`, that nothing covers. Its edges count. */
export function gapsIn(range: Range, covered: Range[], quiet: number): Range[] {
  const edges = [range.from, range.to].map((time) => ({ from: time, to: time }));
  const stretches = stretchesOf([...covered, ...edges], quiet);
  return stretches.slice(1).map((next, i) => ({ from: stretches[i]?.to ?? range.from, to: next.from }));
}

const spanOf = ({ first, last }: SourceCell): Range => ({ from: first, to: last });

/** WAF sees a request whether or not the gateway's own logs are on, so it vouches for nothing. */
export const vouchedBy = (cells: SourceCell[]): Range[] =>
  cells.filter(({ kind }) => kind.sources !== SOURCE_KINDS.waf.bit && !kind.ignored).map(spanOf);

const inIso = ({ from, to }: Range): { from: string; to: string } => ({ from: iso(from), to: iso(to) });

export async function sources(gatewayId: string, filter: Filter): Promise<Reply<typeof getSources>> {
  const { gatewayKey, range } = await scopeOf(gatewayId, filter);
  const { source: cells } = await readCells(gatewayKey, ["source"], range, LONGEST_QUIET);
  const untilNow = { from: range.from, to: Math.max(Math.min(range.to, Date.now()), range.from) };
  return {
    sources: SOURCE_NAMES.map((name) => {
      const own = cells.filter((cell) => has(cell, name));
      const counted = own.filter(({ kind }) => !kind.ignored);
      const last = latest(own);
      return {
        name,
        requests: total(counted),
        joined: total(counted.filter(({ kind }) => kind.sources !== SOURCE_KINDS[name].bit)),
        ignored: total(own) - total(counted),
        lastAt: last ? iso(last.last) : null,
        stretches: stretchesOf(own.map(spanOf), LONGEST_QUIET).map(inIso),
      };
    }),
    gaps: gapsIn(untilNow, vouchedBy(cells), LONGEST_QUIET).map(inIso),
    coverage: coverageOf(cells),
  };
}
