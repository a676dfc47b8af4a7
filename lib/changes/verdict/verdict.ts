import { unique } from "@/lib/base/collections";
import { formatMinute, plural } from "@/lib/base/format";
import { DAY, iso, MINUTE } from "@/lib/base/time";
import { UNIDENTIFIED } from "@/lib/clients/identity";
import { clientTitle } from "@/lib/clients/schemas";
import { AGENTCORE_VERSIONS, DEFAULT_QUIET_HOURS } from "@/lib/gateways/schemas";
import { diffVersions } from "@/lib/gateways/version-diff";
import { FIRST_MODERN_VERSION, isDated, isModern } from "@/lib/protocol/versions";
import { diagnose } from "@/lib/traffic/reads/diagnose";
import type { Affected, NamedClient, Reason, Verdict } from "../schemas";
import { agesOutAt, doubtsOf, gapsOf } from "./doubts";
import type { Grounds, TestedBuild } from "./grounds";
import type { Observations } from "./observations";
import { unmetRequirements } from "./requirements";
import { isExcused, type Standing, standingsOf } from "./uses";

/** Traffic follows a new list within seconds; this leaves room for clocks. */
const SWITCH_TAKES = 5 * MINUTE;

const WORST_FIRST = ["breaks", "rhythmUnknown", "tested", "moved"] as const;

/** What the gateway serves now. Traffic counts too: a list that is unknown or out of date must not hide a removal. */
export function servedNow({ current, uses }: Observations): string[] {
  const listed = current?.supportedVersions.length ? current.supportedVersions : AGENTCORE_VERSIONS;
  const served = new Set(listed);
  const since = current?.supportedVersions.length ? current.since + SWITCH_TAKES : 0;
  for (const { kind, last } of uses) {
    if (last > since && kind.basis !== "inferred" && !served.has(kind.version) && isDated(kind.version))
      served.add(kind.version);
  }
  return [...served].sort();
}

export function named({ clients }: Pick<Observations, "clients">, id: number): NamedClient {
  const { name = "", caller = null, owner = null } = clients.get(id) ?? {};
  return { id, name, caller, owner };
}

const highest = (times: number[]): number => times.reduce((a, b) => Math.max(a, b), 0);

function mustDo(standings: Standing[], remaining: string[], recentFindings: Observations["findings"]): string {
  if (standings.every(({ outcome }) => outcome === "moved")) return "Nothing.";
  if (standings.every(isExcused)) return "Reconnect: each build has passed its tests on a remaining version.";
  if (standings.every(({ outcome }) => outcome !== "breaks")) return "Confirm that the old build no longer runs.";
  if (standings.every(({ hasSuccessor }) => hasSuccessor))
    return "Keep every replica on the new version. It has not left the old one alone for long enough.";
  const goesDown = standings.some(({ version }) => isModern(version)) && !remaining.some(isModern);
  const [diagnosis] = goesDown ? [] : diagnose(recentFindings, { wrappers: [], userAgents: [] }, "uncertain");
  if (diagnosis?.finding === "fallback")
    return "It asks for a newer version already. Once that is served, let it reconnect.";
  if (diagnosis) return `${diagnosis.title}. ${diagnosis.fix}`;
  if (standings.every(({ recovers }) => recovers))
    return "Reconnect: each build has worked on a remaining version. A passing test would excuse it.";
  return goesDown
    ? "Check that it falls back to a handshake, and does not pin the version."
    : `Upgrade to an SDK that speaks ${FIRST_MODERN_VERSION}, and switch it on.`;
}

function affectedBy(observed: Observations, clientId: number, standings: Standing[], remaining: string[]): Affected {
  const { window, findingsByClient } = observed;
  const settledAt = ({ outcome, lastUsedAt, hasSuccessor, quietNeeded }: Standing): number =>
    Math.min(
      agesOutAt(lastUsedAt, window),
      outcome === "rhythmUnknown"
        ? Number.POSITIVE_INFINITY
        : Math.max(lastUsedAt + quietNeeded, hasSuccessor ? 0 : window.to),
    );
  const versions = unique(standings.map(({ version }) => version)).sort();
  const lastUsedAt = highest(standings.map((standing) => standing.lastUsedAt));
  const recentFindings = findingsByClient.get(clientId)?.filter(({ last }) => last > lastUsedAt - DAY) ?? [];
  return {
    ...named(observed, clientId),
    versions,
    builds: unique(standings.map(({ build }) => build).filter(Boolean))
      .sort()
      .slice(0, 20),
    callers: unique(standings.map(({ caller }) => caller).filter(Boolean)).length,
    lastUsedAt: iso(lastUsedAt),
    recovers: standings.every(({ recovers }) => recovers),
    mustDo: mustDo(standings, remaining, recentFindings),
    safeFrom: standings.every(isExcused) ? null : iso(highest(standings.map(settledAt))),
  };
}

function reasonOf(client: Affected, level: Reason["level"]): Reason {
  const use = `${client.versions.join(" and ")}, last at ${formatMinute(client.lastUsedAt)} UTC`;
  const text =
    level === "unsafe"
      ? `${clientTitle(client)} used ${use}${client.callers > 1 ? `, from ${plural(client.callers, "caller")}` : ""}.`
      : `A replaced build of ${clientTitle(client)} used ${use}. It was seen on a single day, so it may be a rare job.`;
  return {
    key: `client:${client.id}`,
    level,
    text,
    remedy: client.mustDo,
    safeFrom: client.safeFrom,
    requests: { client: client.id, version: client.versions[0] },
  };
}

function adjustmentsOf(observed: Observations, excusedClients: Affected[], evidence: TestedBuild[]): string[] {
  const { mergedClientIds, quietHours, declared } = observed;
  const excused = unique([...excusedClients.map(({ id }) => id), ...declared.map(({ clientId }) => clientId)]).filter(
    (id) => mergedClientIds.has(id),
  );
  const hiddenGaps = gapsOf(observed, DEFAULT_QUIET_HOURS).length - gapsOf(observed, quietHours).length;
  return [
    ...excused.map(
      (id) =>
        `${clientTitle(named(observed, id))} is several clients that were merged, so one part's calls or tests may be what excuses another.`,
    ),
    ...evidence
      .filter(({ origin }) => origin === "selfReported")
      .map(
        ({ clientId, build, version }) =>
          `${clientTitle(named(observed, clientId))} ${build} is excused by a self-reported pass on ${version}.`,
      ),
    ...(hiddenGaps > 0
      ? [
          `Quiet of up to ${quietHours} hours is set to be no gap. At the default of ${DEFAULT_QUIET_HOURS}, there would be more gaps.`,
        ]
      : []),
  ];
}

/** Marks the standings that only a passing test excuses, and returns those tests. */
function excuseByEvidence(standings: Standing[], passes: TestedBuild[]): TestedBuild[] {
  const used = new Set<TestedBuild>();
  for (const standing of standings) {
    const pass = standing.outcome !== "moved" && passes.find(({ build }) => build === standing.build);
    if (!pass) continue;
    standing.outcome = "tested";
    used.add(pass);
  }
  return [...used];
}

/** Who breaks if the gateway serves `list`. Pure: the screens, the API, the commands and the approval gate all use it. */
export function verdictOf(observed: Grounds, list: string[]): Verdict {
  const { window, usesByClient, usage, findings } = observed;
  const { added, removed } = diffVersions(servedNow(observed), list);
  const groups: Record<Standing["outcome"], Affected[]> = { breaks: [], rhythmUnknown: [], tested: [], moved: [] };
  const excuses = new Map<number, TestedBuild[]>();
  for (const [clientId, uses] of usesByClient) {
    const standings = standingsOf(uses, named(observed, clientId).name !== UNIDENTIFIED, removed, list, window.to);
    const passes = observed.tested.get(clientId)?.filter((cell) => cell.excuses && list.includes(cell.version)) ?? [];
    const used = excuseByEvidence(standings, passes);
    const worst = WORST_FIRST.find((outcome) => standings.some((standing) => standing.outcome === outcome));
    if (!worst) continue;
    if (used.length > 0) excuses.set(clientId, used);
    const behindIt = standings.filter((standing) => standing.outcome === worst || !isExcused(standing));
    groups[worst].push(affectedBy(observed, clientId, behindIt, list));
  }
  for (const group of Object.values(groups))
    group.sort((a, b) => b.lastUsedAt.localeCompare(a.lastUsedAt) || a.id - b.id);

  const clientsOf = (cells: { clientId: number }[]): NamedClient[] =>
    unique(cells.map(({ clientId }) => clientId)).map((id) => named(observed, id));
  const movesUp = added.length > 0 ? clientsOf(usage.filter(({ kind }) => added.includes(kind.version))) : [];
  const reasons = [
    ...groups.breaks.map((client) => reasonOf(client, "unsafe")),
    ...groups.rhythmUnknown.map((client) => reasonOf(client, "unknown")),
    ...doubtsOf(observed, removed, list),
    ...unmetRequirements(observed, list, added, [...Object.values(groups).flat(), ...movesUp]),
  ];
  const times = reasons.map(({ safeFrom }) => safeFrom);
  return {
    verdict: reasons.some(({ level }) => level === "unsafe") ? "unsafe" : reasons.length > 0 ? "unknown" : "safe",
    from: iso(window.from),
    to: iso(window.to),
    added,
    removed,
    breaks: groups.breaks,
    disrupted: groups.breaks.filter(({ recovers }) => recovers),
    moved: groups.moved,
    tested: groups.tested.map((client) => ({
      ...client,
      evidence: excuses.get(client.id)?.map(({ build, version }) => ({ client: client.id, build, version })) ?? [],
    })),
    movesUp,
    mayBeOffered: added.length > 0 ? clientsOf(findings.filter(({ kind }) => kind.cause === "counterOffer")) : [],
    reasons,
    adjustments: adjustmentsOf(observed, [...groups.moved, ...groups.tested], [...excuses.values()].flat()),
    safeFrom: times.includes(null) ? null : (times.sort().at(-1) ?? null),
  };
}
