import { compareText } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { bucketsOf, DAY, floorTo, HOUR, iso, type Range } from "@/lib/base/time";
import { isDated, LEGACY_ERA } from "@/lib/protocol/versions";
import type { Kinds, Outcome } from "../rollups/dimensions";
import { readRange } from "../rollups/read";
import { type KindTotal, type Packed, totalsByKind } from "../rollups/tally";
import type { getSeries } from "../schemas";
import { figuresOf, isUse, VersionCounts } from "./figures";
import { type Filter, hasFindings, isInScope, scopeOf } from "./scope";

const MAX_POINTS = 120;

function stepFor({ from, to }: Range): number {
  const length = to - from;
  return length <= 2 * DAY ? HOUR : length <= 10 * DAY ? 6 * HOUR : Math.ceil(length / DAY / MAX_POINTS) * DAY;
}

/** Sorts legacy versions first, then `2025-era`, then modern ones, then what has no order. */
const age = (version: string): string =>
  isDated(version) ? version : version === LEGACY_ERA ? "2025-z" : `z${version}`;

/** A client has not moved while any part of it uses an older version. */
function clientsByOldestVersion(outcomes: KindTotal<Outcome>[]): Record<string, number> {
  const uses = outcomes.filter(({ kind }) => isUse(kind));
  const [counted, counts] = [new Set<number>(), new VersionCounts()];
  for (const { kind, clientIds } of uses.sort((a, b) => compareText(age(a.kind.version), age(b.kind.version)))) {
    const before = counted.size;
    for (const clientId of clientIds) counted.add(clientId);
    if (counted.size > before) counts.add(kind.version, counted.size - before);
  }
  return counts.toRecord();
}

export async function series(gatewayId: string, filter: Filter): Promise<Reply<typeof getSeries>> {
  const scope = await scopeOf(gatewayId, filter);
  const step = stepFor(scope.range);
  const buckets = await readRange(scope.gatewayKey, [scope.dimension, "finding", "source"], scope.range, step);
  const byStep = Map.groupBy(buckets, ({ from }) => floorTo(from, step));

  const totalsOf = <Name extends keyof Kinds>(name: Name, start: number): KindTotal<Kinds[Name]>[] =>
    (byStep.get(start) ?? [])
      .filter(({ dimension }) => dimension === name)
      .flatMap(({ packed }) =>
        totalsByKind(packed as Packed<Kinds[Name]>, (clientId, value) => isInScope(scope, clientId, value)),
      );
  const points = bucketsOf(scope.range, step).map((start) => {
    const outcomes = totalsOf(scope.dimension, start);
    const findings = hasFindings(scope) ? totalsOf("finding", start) : [];
    const hasData = byStep.get(start)?.some(({ packed }) => packed.numbers.length > 0) ?? false;
    return {
      start: iso(start),
      hasData,
      ...figuresOf({ outcomes, findings }),
      clients: clientsByOldestVersion(outcomes),
    };
  });
  return { stepHours: step / HOUR, points };
}
