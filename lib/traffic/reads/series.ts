import type { Reply } from "@/lib/base/contract";
import { bucketsOf, DAY, floorTo, HOUR, iso, type Range } from "@/lib/base/time";
import { isDated, LEGACY_ERA } from "@/lib/protocol/versions";
import type { Outcome } from "../rollups/dimensions";
import type { Cell } from "../rollups/tally";
import type { getSeries } from "../schemas";
import { figuresOf, groupCells, isUse, VersionCounts } from "./figures";
import { type Filter, readScope, scopeOf } from "./scope";

const MAX_POINTS = 120;

function stepFor({ from, to }: Range): number {
  const length = to - from;
  return length <= 2 * DAY ? HOUR : length <= 10 * DAY ? 6 * HOUR : Math.ceil(length / DAY / MAX_POINTS) * DAY;
}

/** Sorts legacy versions first, then `2025-era`, then modern ones, then what has no order. */
const age = (version: string): string =>
  isDated(version) ? version : version === LEGACY_ERA ? "2025-z" : `z${version}`;

/** A client has not moved while any part of it uses an older version. */
function clientsByOldestVersion(outcomes: Cell<Outcome>[]): Record<string, number> {
  const oldest = new Map<number, string>();
  for (const { clientId, kind } of outcomes) {
    const known = oldest.get(clientId);
    if (known !== kind.version && isUse(kind) && (known === undefined || age(kind.version) < age(known)))
      oldest.set(clientId, kind.version);
  }
  const counts = new VersionCounts();
  for (const version of oldest.values()) counts.add(version, 1);
  return counts.toRecord();
}

export async function series(gatewayId: string, filter: Filter): Promise<Reply<typeof getSeries>> {
  const scope = await scopeOf(gatewayId, filter);
  const step = stepFor(scope.range);
  const byStep = groupCells(await readScope(scope, step), ({ first }) => floorTo(first, step));
  const points = bucketsOf(scope.range, step).map((start) => {
    const cells = byStep.get(start) ?? { outcomes: [], findings: [] };
    return { start: iso(start), ...figuresOf(cells), clients: clientsByOldestVersion(cells.outcomes) };
  });
  return { stepHours: step / HOUR, points };
}
