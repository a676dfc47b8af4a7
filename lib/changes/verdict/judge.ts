import { iso, MINUTE, type Range } from "@/lib/base/time";
import { UNIDENTIFIED } from "@/lib/clients/identity";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { diffVersions, type VersionDiff } from "@/lib/gateways/version-diff";
import { isDated } from "@/lib/protocol/versions";
import type { Reason, Verdict } from "../schemas";
import { agesOutAt, doubtsOf } from "./doubts";
import type { Grounds, TestedBuild } from "./grounds";
import type { Observations } from "./observations";
import { unmetRequirements } from "./requirements";
import { isExcused, type Standing, standingsOf } from "./standings";

/** Traffic follows a new list within seconds; this leaves room for clocks. */
const SWITCH_TAKES = 5 * MINUTE;

const WORST_FIRST = ["breaks", "rhythmUnknown", "tested", "moved"] as const;

/** What the gateway serves now. Traffic counts too: a list that is unknown or out of date must not hide a removal. */
export function servedNow({ current, totals }: Observations): string[] {
  const listed = current?.supportedVersions.length ? current.supportedVersions : AGENTCORE_VERSIONS;
  const served = new Set(listed);
  const since = current?.supportedVersions.length ? current.since + SWITCH_TAKES : 0;
  for (const { kind, last } of totals)
    if (last > since && kind.basis !== "inferred" && isDated(kind.version)) served.add(kind.version);
  return [...served].sort();
}

/** A client that used a removed version. */
export interface Case {
  clientId: number;
  /** Those behind its outcome. */
  standings: Standing[];
  lastUsedAt: number;
  /** When waiting could settle it. */
  settledAt: number;
  /** The tests without which it would not be excused. */
  passes: TestedBuild[];
}

export interface Judgement extends VersionDiff, Pick<Verdict, "verdict" | "safeFrom"> {
  /** By their worst outcome, latest use first. */
  cases: Record<Standing["outcome"], Case[]>;
  movesUp: number[];
  /** Those that are no client's case. */
  otherReasons: Reason[];
}

function settledAt({ use, outcome, hasSuccessor }: Standing, window: Range): number {
  const agesOut = agesOutAt(use.lastAt, window);
  return outcome === "rhythmUnknown" ? agesOut : Math.min(agesOut, Math.max(use.quietAt, hasSuccessor ? 0 : window.to));
}

/** Marks the standings that only a passing test excuses, and returns those tests. */
function excuseByEvidence(standings: Standing[], passes: TestedBuild[]): TestedBuild[] {
  if (passes.length === 0) return passes;
  const used = new Set<TestedBuild>();
  for (const standing of standings) {
    const pass = standing.outcome !== "moved" && passes.find(({ build }) => build === standing.use.build);
    if (!pass) continue;
    standing.outcome = "tested";
    used.add(pass);
  }
  return [...used];
}

function casesOf(
  { usesByClient, clients, tested, window }: Grounds,
  removed: string[],
  list: string[],
): Judgement["cases"] {
  const cases: Judgement["cases"] = { breaks: [], rhythmUnknown: [], tested: [], moved: [] };
  for (const [clientId, uses] of usesByClient) {
    const all = standingsOf(uses, clients.get(clientId)?.name !== UNIDENTIFIED, removed, list, window.to);
    const passing = tested.get(clientId)?.filter(({ excuses, version }) => excuses && list.includes(version));
    const passes = excuseByEvidence(all, passing ?? []);
    const worst = WORST_FIRST.find((outcome) => all.some((standing) => standing.outcome === outcome));
    if (!worst) continue;
    const standings = all.filter((standing) => standing.outcome === worst || !isExcused(standing));
    cases[worst].push({
      clientId,
      standings,
      lastUsedAt: standings.reduce((time, { use }) => Math.max(time, use.lastAt), 0),
      settledAt: standings.reduce((time, standing) => Math.max(time, settledAt(standing, window)), 0),
      passes,
    });
  }
  for (const group of Object.values(cases))
    group.sort((a, b) => b.lastUsedAt - a.lastUsedAt || a.clientId - b.clientId);
  return cases;
}

/** The whole decision, before it is put into words, which for thousands of clients takes longer. */
export function judge(grounds: Grounds, list: string[]): Judgement {
  const { usage } = grounds;
  const { added, removed } = diffVersions(servedNow(grounds), list);
  const cases = casesOf(grounds, removed, list);
  const askedForAdded = (id: number): boolean => usage.cellsOf(id).some(({ kind }) => added.includes(kind.version));
  const movesUp = added.length > 0 ? usage.clientIds.filter(askedForAdded) : [];
  const affected = WORST_FIRST.flatMap((outcome) => cases[outcome].map(({ clientId }) => clientId));
  const otherReasons = [
    ...doubtsOf(grounds, removed, list),
    ...unmetRequirements(grounds, list, added, [...affected, ...movesUp]),
  ];

  const times = [
    ...[...cases.breaks, ...cases.rhythmUnknown].map(({ settledAt }) => settledAt),
    ...otherReasons.map(({ safeFrom }) => (safeFrom === null ? Number.POSITIVE_INFINITY : Date.parse(safeFrom))),
  ];
  const safeFrom = times.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  const isUnsafe = cases.breaks.length > 0 || otherReasons.some(({ level }) => level === "unsafe");
  return {
    verdict: isUnsafe ? "unsafe" : times.length > 0 ? "unknown" : "safe",
    safeFrom: Number.isFinite(safeFrom) ? iso(safeFrom) : null,
    added,
    removed,
    cases,
    movesUp,
    otherReasons,
  };
}
