import { HOUR, type Range } from "@/lib/base/time";
import type { Kinds } from "./rollups/dimensions";
import type { Cell } from "./rollups/tally";
import { SOURCE_KINDS } from "./source-kinds";

type SourceCell = Cell<Kinds["source"]>;

/** A cell tells only its first and last moment, so it must be no longer than the shortest gap that matters. */
export const stepToFindGapsOf = (quiet: number): number => (quiet < 6 * HOUR ? HOUR : 6 * HOUR);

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
  const stretches = stretchesOf([...covered.filter(({ from }) => from < range.to), ...edges], quiet);
  return stretches.slice(1).map((next, i) => ({ from: stretches[i]?.to ?? range.from, to: next.from }));
}

export const spanOf = ({ first, last }: Cell<unknown>): Range => ({ from: first, to: last });

/** WAF sees a request whether or not the gateway's own logs are on, so it vouches for nothing. */
export const vouchedBy = (cells: SourceCell[]): Range[] =>
  cells.filter(({ kind }) => kind.sources !== SOURCE_KINDS.waf.bit && !kind.ignored).map(spanOf);
