import { hourOf } from "@/lib/base/time";
import { latest } from "@/lib/traffic/reads/figures";
import type { Kinds } from "@/lib/traffic/rollups/dimensions";
import type { Cell } from "@/lib/traffic/rollups/tally";
import { SOURCE_KINDS, SOURCE_NAMES, type SourceName } from "@/lib/traffic/source-kinds";

/** Each source's latest record, and in how many different hours it brought fresh ones, which an upload does not. */
export type Heard = Partial<Record<SourceName, { last: number; liveHours: number }>>;

export function updateHeard(before: Heard, cells: Cell<Kinds["source"]>[], freshSince: number): Heard {
  const heard = { ...before };
  for (const name of SOURCE_NAMES) {
    const last = latest(cells, ({ sources }) => (sources & SOURCE_KINDS[name].bit) !== 0)?.last ?? 0;
    const known = before[name] ?? { last: 0, liveHours: 0 };
    if (last <= known.last) continue;
    heard[name] = { last, liveHours: known.liveHours + Number(last >= freshSince && hourOf(last) > known.last) };
  }
  return heard;
}
