import type { Client } from "@/lib/clients/schemas";
import { FIRST_VERSION_WITH_HEADER, HEADERLESS_VERSION, isDated, isNewer } from "@/lib/protocol/versions";
import { keyOf } from "../sighting";
import type { FindingKind } from "../vocabulary";
import { type Connection, negotiatedBy, type Progress } from "./connection";
import type { StoredSegment } from "./segments.sql";
import type { ServedHistory } from "./served";
import type { WorkHistory } from "./work-history";

export interface Finding {
  connectionId: number;
  openedAt: number;
  clientId: number;
  caller: string;
  build: string;
  kind: FindingKind;
  cause: string;
  /** For `blocked`: since when, and the version and number of its successful handshakes. */
  blockedAt: number | null;
  answered: string | null;
  handshakes: number | null;
}

export interface Circumstances {
  served: ServedHistory;
  workOf(clientId: number, caller: string): WorkHistory | undefined;
  buildFirstSeenAt(clientId: number, build: string): number | undefined;
  expectationOf(clientId: number): Pick<Client, "expectedVersion" | "approvedFallback"> | undefined;
  /** Records of later times may still be on their way. */
  completeUntil: number;
}

function blockedBy({ ending, worked, followUps, headerless }: Progress): string | undefined {
  if (ending === undefined || ending === "open") return undefined;
  if (ending.kind === "version") {
    const refused = ending.step?.version;
    if (headerless && (refused ?? HEADERLESS_VERSION) === HEADERLESS_VERSION) return "noHeader";
    return refused === undefined || isDated(refused) ? "versionRefused" : "malformedVersion";
  }
  if (worked) return undefined;
  if (ending.kind === "header") return ending.step?.code === -32020 ? "-32020" : "probeRefused";
  return ending.kind === "counterOffer" && followUps === 0 ? "counterOffer" : undefined;
}

function servedTo({ openedAt, lastStepAt, supported }: Connection, served: ServedHistory): string[] {
  // Up to its last step, so that what its own negotiation showed is counted.
  return served.declaredAt(openedAt) ?? served.seenAt(lastStepAt ?? openedAt, supported);
}

function hasRegressed({ clientId, connection }: StoredSegment, newer: string[], known: Circumstances): boolean {
  const { caller, build = "", openedAt } = connection;
  if (caller === undefined) return false;
  const firstSeenAt = known.buildFirstSeenAt(clientId, build) ?? openedAt;
  // An old build that lingers through a rolling deploy has not regressed.
  const history = known.workOf(clientId, caller);
  return newer.some((version) => history?.workedOn(version, openedAt, build, firstSeenAt));
}

function missesExpectation({ clientId, connection }: StoredSegment, newer: string[], known: Circumstances): boolean {
  const { expectedVersion, approvedFallback } = known.expectationOf(clientId) ?? {};
  const excused = approvedFallback != null && connection.openedAt < Date.parse(approvedFallback.reviewAt);
  return expectedVersion != null && newer.includes(expectedVersion) && !excused;
}

type Judgement = Pick<Finding, "kind" | "cause"> & Partial<Finding>;

function judgeNegotiation(segment: StoredSegment, negotiated: string, known: Circumstances): Judgement | undefined {
  const { connection, progress } = segment;
  const newer = servedTo(connection, known.served).filter((version) => isNewer(version, negotiated));
  const servedBetter = newer.some((version) => !isNewer(version, connection.asked));
  const wasAnotherReplica =
    connection.discovered !== undefined && connection.answered !== undefined && progress.modernCall !== undefined;
  const gotLess = isNewer(connection.asked, negotiated) && !wasAnotherReplica;
  const cause = connection.cause ?? (connection.discovered === undefined ? "counterOffer" : "none");

  if (gotLess && servedBetter) return { kind: "downgrade", cause };
  if (newer.length > 0 && !wasAnotherReplica) {
    if (hasRegressed(segment, newer, known)) return { kind: "downgrade", cause: "regression" };
    if (missesExpectation(segment, newer, known)) return { kind: "downgrade", cause: "expectation" };
  }
  return gotLess ? { kind: "fallback", cause } : undefined;
}

/** With `undecidedSince`, it has looked blocked since then, but records that would clear it may still arrive. */
export function judge(segment: StoredSegment, known: Circumstances): { findings: Finding[]; undecidedSince?: number } {
  const { clientId, connection, progress } = segment;
  if (keyOf(connection) === undefined) return { findings: [] };

  const negotiated = negotiatedBy(connection, progress);
  const blocked = blockedBy(progress);
  const since = blocked !== undefined && progress.ending !== "open" ? progress.ending?.since : undefined;
  const undecidedSince = since !== undefined && since > known.completeUntil ? since : undefined;
  const judgements: (Judgement | undefined)[] = [];
  if (blocked === undefined)
    judgements.push(negotiated === undefined ? undefined : judgeNegotiation(segment, negotiated, known));
  else if (undecidedSince === undefined) {
    const { answered = null, steps } = connection;
    const handshakes = steps.filter((step) => step.answered === answered).length;
    // Its fallback was refused, but it fell back only because its headers did not arrive.
    const cause = blocked === "versionRefused" && connection.cause === "-32020" ? "-32020" : blocked;
    judgements.push({ kind: "blocked", cause, blockedAt: since ?? null, answered, handshakes });
  }
  if (progress.headerless && isDated(negotiated) && negotiated >= FIRST_VERSION_WITH_HEADER) {
    judgements.push({ kind: "missingHeader", cause: "noHeader" });
  }

  const { id: connectionId, openedAt, caller = "", build = "" } = connection;
  const subject = {
    connectionId,
    openedAt,
    clientId,
    caller,
    build,
    blockedAt: null,
    answered: null,
    handshakes: null,
  };
  return {
    findings: judgements.flatMap((judgement) => (judgement ? { ...subject, ...judgement } : [])),
    undecidedSince,
  };
}
