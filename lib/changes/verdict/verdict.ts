import { unique } from "@/lib/base/collections";
import { formatMinute, plural } from "@/lib/base/format";
import { DAY, iso } from "@/lib/base/time";
import { clientTitle } from "@/lib/clients/schemas";
import { DEFAULT_QUIET_HOURS } from "@/lib/gateways/schemas";
import { FIRST_MODERN_VERSION, isModern } from "@/lib/protocol/versions";
import { diagnose } from "@/lib/traffic/reads/diagnose";
import type { Affected, Reason, Verdict } from "../schemas";
import { gapsOf } from "./doubts";
import type { Grounds, TestedBuild } from "./grounds";
import { type Case, judge } from "./judge";
import { named, type Observations } from "./observations";
import { isExcused, type Standing } from "./standings";

function mustDo(standings: Standing[], remaining: string[], recentFindings: Observations["findings"]): string {
  if (standings.every(({ outcome }) => outcome === "moved")) return "Nothing.";
  if (standings.every(isExcused)) return "Reconnect: each build has passed its tests on a remaining version.";
  if (standings.every(({ outcome }) => outcome !== "breaks")) return "Confirm that the old build no longer runs.";
  if (standings.every(({ hasSuccessor }) => hasSuccessor))
    return "Keep every replica on the new version. It has not left the old one alone for long enough.";
  const goesDown = standings.some(({ use }) => isModern(use.version)) && !remaining.some(isModern);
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

function affectedBy(observed: Observations, found: Case, remaining: string[]): Affected {
  const { clientId, standings, lastUsedAt, settledAt } = found;
  const distinct = (field: "version" | "build" | "caller"): string[] =>
    unique(standings.map(({ use }) => use[field])).filter(Boolean);
  const recentFindings = observed.findingsByClient.get(clientId)?.filter(({ last }) => last > lastUsedAt - DAY) ?? [];
  // Spreading it into the result would take most of this function's time.
  return Object.assign(named(observed, clientId), {
    versions: distinct("version").sort(),
    builds: distinct("build").sort().slice(0, 20),
    callers: distinct("caller").length,
    lastUsedAt: iso(lastUsedAt),
    recovers: standings.every(({ recovers }) => recovers),
    mustDo: mustDo(standings, remaining, recentFindings),
    safeFrom: standings.every(isExcused) ? null : iso(settledAt),
  });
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

function adjustmentsOf(observed: Observations, excusedCases: Case[], evidence: TestedBuild[]): string[] {
  const { mergedClientIds, quietHours, declared } = observed;
  const excused = unique([...excusedCases, ...declared].map(({ clientId }) => clientId)).filter((id) =>
    mergedClientIds.has(id),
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

/** Who breaks if the gateway serves `list`. Pure: the screens, the API, the commands and the approval gate all use it. */
export function verdictOf(grounds: Grounds, list: string[]): Verdict {
  const { verdict, safeFrom, added, removed, cases, movesUp, otherReasons } = judge(grounds, list);
  const describe = (found: Case): Affected => affectedBy(grounds, found, list);
  const breaks = cases.breaks.map(describe);
  const counterOffers = added.length > 0 ? grounds.findings.filter(({ kind }) => kind.cause === "counterOffer") : [];
  const passes = Object.values(cases).flatMap((group) => group.flatMap((found) => found.passes));
  return {
    verdict,
    from: iso(grounds.window.from),
    to: iso(grounds.window.to),
    added,
    removed,
    breaks,
    disrupted: breaks.filter(({ recovers }) => recovers),
    moved: cases.moved.map(describe),
    tested: cases.tested.map((found) => ({
      ...describe(found),
      evidence: found.passes.map(({ clientId, build, version }) => ({ client: clientId, build, version })),
    })),
    movesUp: movesUp.map((id) => named(grounds, id)),
    mayBeOffered: unique(counterOffers.map(({ clientId }) => clientId)).map((id) => named(grounds, id)),
    reasons: [
      ...breaks.map((client) => reasonOf(client, "unsafe")),
      ...cases.rhythmUnknown.map((found) => reasonOf(describe(found), "unknown")),
      ...otherReasons,
    ],
    adjustments: adjustmentsOf(grounds, [...cases.moved, ...cases.tested], passes),
    safeFrom,
  };
}
