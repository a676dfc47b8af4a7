import { compareText, sum, unique } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { iso } from "@/lib/base/time";
import { DEPRECATED_FEATURES, EXTENSION_PREFIX } from "@/lib/protocol/features";
import { type Kinds, type Outcome, splitUsage } from "../rollups/dimensions";
import { readTotals } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { getClientActivity, Share } from "../schemas";
import { diagnose } from "./diagnose";
import { figuresOf, latest } from "./figures";
import { type Filter, inScope, scopeOf } from "./scope";
import { groupOf } from "./summary";

const MAX_ROWS = 200;
const MAX_TRAITS = 20;

function sharesBy(cells: Cell<Outcome>[], nameOf: (cell: Cell<Outcome>) => string): Share[] {
  return [...Map.groupBy(cells, nameOf)].map(([name, outcomes]) => {
    const { requests, workingCalls, handshakes } = figuresOf({ outcomes, findings: [] });
    const firstSeen = iso(outcomes.reduce((time, { first }) => Math.min(time, first), Number.POSITIVE_INFINITY));
    return { name, requests, workingCalls, handshakes, firstSeen, lastSeen: iso(latest(outcomes)?.last ?? 0) };
  });
}

function commonest(traits: Cell<Kinds["trait"]>[], kind: Kinds["trait"]): string[] {
  return [
    ...Map.groupBy(
      traits.filter((cell) => cell.kind === kind),
      ({ value }) => value,
    ),
  ]
    .map(([value, cells]) => ({ value, count: sum(cells.map(({ count }) => count)) }))
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_TRAITS)
    .map(({ value }) => value);
}

export async function clientActivity(gatewayId: string, filter: Filter): Promise<Reply<typeof getClientActivity>> {
  const scope = await scopeOf(gatewayId, filter);
  const cells = await readTotals(scope.gatewayKey, ["usage", "trait", "finding"], scope.range, filter.client);
  const usage = inScope(scope, cells.usage);
  const traits = inScope(scope, cells.trait);
  const features = traits.filter(({ kind }) => kind === "feature");
  const callers = sharesBy(usage, ({ value }) => splitUsage(value).caller).sort((a, b) => b.requests - a.requests);
  const seenWith = { wrappers: commonest(traits, "wrapper"), userAgents: commonest(traits, "userAgent") };

  return {
    builds: sharesBy(usage, ({ value }) => splitUsage(value).build)
      .sort((a, b) => compareText(b.firstSeen, a.firstSeen))
      .slice(0, MAX_ROWS),
    callers: callers.slice(0, MAX_ROWS),
    callerCount: callers.filter(({ name }) => name !== "").length,
    extensions: unique(
      features.flatMap(({ value }) => (value.startsWith(EXTENSION_PREFIX) ? value.slice(EXTENSION_PREFIX.length) : [])),
    ).sort(),
    deprecated: Object.entries(DEPRECATED_FEATURES).flatMap(([name, deprecation]) => {
      const use = latest(features.filter(({ value }) => value === name));
      return use ? { ...deprecation, lastSeen: iso(use.last) } : [];
    }),
    ...seenWith,
    diagnoses: diagnose(inScope(scope, cells.finding), seenWith, groupOf(usage)),
  };
}
