import { sum } from "@/lib/base/collections";
import { formatCount, formatShare, plural } from "@/lib/base/format";
import { FIRST_MODERN_VERSION, isModern, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import type { Summary } from "./schemas";

export const modernCalls = (byVersion: Record<string, number>): number =>
  sum(Object.entries(byVersion).map(([version, count]) => (isModern(version) ? count : 0)));

/** A finding needs a connection, which takes callers, and its handshake, which takes bodies. */
export const showsFindings = ({ caller, bodies }: Summary["coverage"]): boolean => caller > 0 && bodies > 0;

/** Evidence shows that a client can move, not that it has. */
export const movedClients = ({ clientCounts, modernByEvidence = 0 }: Summary): number =>
  clientCounts.modern - modernByEvidence;

/** The state of a migration in two sentences. */
export function headline(summary: Summary): [adoption: string, clients: string] {
  const { requests, workingCalls, clientCounts, coverage, withoutFindings } = summary;
  const total = sum(Object.values(workingCalls));
  if (total === 0)
    return [
      "No working calls in this range.",
      requests > 0 ? `${plural(requests, "request")} did no work, or show no outcome.` : "",
    ];
  const unknown = workingCalls[UNKNOWN_VERSION] ?? 0;
  if (unknown === total)
    return [
      `The versions of ${plural(total, "working call")} are not visible.`,
      "No source shows their headers or bodies.",
    ];

  const { all, downgrade, blocked } = clientCounts;
  const modern = movedClients(summary);
  const share = `${unknown >= total / 100 ? "At least " : ""}${formatShare(modernCalls(workingCalls), total)}`;
  const moved = `${formatCount(modern)} of ${plural(all, "client")} ${modern === 1 ? "has" : "have"} moved`;
  const trouble = `, ${formatCount(downgrade)} downgraded, ${formatCount(blocked)} ${blocked === 1 ? "was" : "were"} blocked.`;
  const blind = (withoutFindings || !showsFindings(coverage)) && downgrade + blocked === 0;
  return [
    `${share} of working calls use ${FIRST_MODERN_VERSION}.`,
    moved + (blind ? ". Downgrades and blocked clients are not visible." : trouble),
  ];
}
