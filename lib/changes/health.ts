import { sum } from "@/lib/base/collections";
import { formatShare, plural } from "@/lib/base/format";
import type { Client } from "@/lib/clients/schemas";
import type { Finding } from "@/lib/traffic/connections/findings";
import { joinUsage, splitUsage } from "@/lib/traffic/rollups/dimensions";
import type { Criteria, Watch } from "./schemas";
import { named } from "./verdict/observations";
import type { UsageCell } from "./verdict/usage";

export interface Aftermath {
  /** The weeks before the change, which show who was working. */
  earlier: UsageCell[];
  /** Stretches of one length on either side of it. */
  before: { usage: UsageCell[]; blocked: Finding[] };
  after: { usage: UsageCell[]; blocked: Finding[] };
  waivedClientIds: ReadonlySet<number>;
  clients: Map<number, Client>;
  isOver: boolean;
}

const who = (clientId: number, caller: string): string => `${clientId} ${caller}`;
const whoMade = ({ clientId, value }: UsageCell): string => who(clientId, splitUsage(value).caller);
const rate = ({ requests, refused }: Watch["before"]): number => (requests === 0 ? 0 : (100 * refused) / requests);

/** Only authenticated callers who were working before, and were not waived, count: nobody else can force a rollback. */
export function healthOf(aftermath: Aftermath, { maxBlockedCallers, maxRefusalRise }: Criteria): Watch {
  const { earlier, waivedClientIds, isOver } = aftermath;
  const counted = new Set(
    earlier
      .filter(
        (cell) =>
          cell.kind.role === "working" && splitUsage(cell.value).caller !== "" && !waivedClientIds.has(cell.clientId),
      )
      .map(whoMade),
  );
  const tally = (usage: UsageCell[]): Watch["before"] => {
    const own = usage.filter((cell) => counted.has(whoMade(cell)));
    return {
      requests: sum(own.map(({ count }) => count)),
      refused: sum(own.map(({ kind, count }) => (kind.refused ? count : 0))),
    };
  };
  const [before, after] = [tally(aftermath.before.usage), tally(aftermath.after.usage)];

  const newlyBlocked = stillBlocked(aftermath.after).filter(([key]) => counted.has(key));
  const alreadyBlocked = new Map(stillBlocked(aftermath.before));
  const blocked = newlyBlocked
    .filter(([key]) => !alreadyBlocked.has(key))
    .map(([, { clientId, caller }]) => ({ ...named(aftermath, clientId), blockedCaller: caller }));

  const figures = { blocked, before, after };
  const rates = `${formatShare(after.refused, after.requests)} of requests were refused, against ${before.requests ? formatShare(before.refused, before.requests) : "none"} before.`;
  if (blocked.length > maxBlockedCallers)
    return {
      ...figures,
      result: "failed",
      text: `${plural(blocked.length, "caller that worked before is", "callers that worked before are")} blocked.`,
    };
  // Or one refusal among the first few requests would undo a good change.
  const expected = isOver ? after.requests : Math.max(after.requests, before.requests);
  if (rate({ ...after, requests: expected }) - rate(before) > maxRefusalRise)
    return { ...figures, result: "failed", text: rates };
  if (after.requests === 0) {
    return {
      ...figures,
      result: isOver ? "inconclusive" : null,
      text: `No data from callers who worked before has arrived${isOver ? "" : " yet"}.`,
    };
  }
  return {
    ...figures,
    result: isOver ? "healthy" : null,
    text: `${plural(blocked.length, "caller is", "callers are")} newly blocked. ${rates}`,
  };
}

/** A caller that reconnected with the same build, and worked, was only disrupted. */
function stillBlocked({ usage, blocked }: Aftermath["after"]): [string, Finding][] {
  const workedAt = new Map<string, number>();
  for (const { clientId, value, kind, last } of usage) {
    if (kind.role === "working")
      workedAt.set(who(clientId, value), Math.max(last, workedAt.get(who(clientId, value)) ?? 0));
  }
  const stuck = blocked.filter(
    ({ clientId, caller, build, blockedAt }) =>
      (workedAt.get(who(clientId, joinUsage(caller, build))) ?? 0) < (blockedAt ?? 0),
  );
  return [...new Map(stuck.map((finding) => [who(finding.clientId, finding.caller), finding]))];
}
