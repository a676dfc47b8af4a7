import { DISCOVER, ERROR_CODES, INITIALIZE, INITIALIZED, isCall, isNotification } from "@/lib/protocol/methods";
import {
  type Era,
  HEADERLESS_VERSION,
  isDated,
  isLegacy,
  isModern,
  LEGACY_ERA,
  UNKNOWN_VERSION,
} from "@/lib/protocol/versions";
import type { Complaint, Facts } from "./sighting";
import type { Basis, Fault, RequestRole } from "./vocabulary";

const PROTOCOL_COMPLAINTS: readonly Complaint[] = ["version", "notInitialized", "header"];

/** An error line of the application log does not stand if success follows it, or if it came from the target. */
function complaintOf({ complaint, code, completed, admitted }: Facts): Complaint | undefined {
  if (complaint === undefined) return undefined;
  if (completed && code === undefined) return undefined;
  return admitted && PROTOCOL_COMPLAINTS.includes(complaint) ? undefined : complaint;
}

/** The era of the wire format that the request used, where the records show it. */
export function eraOf({ method, header, metaVersion, bodySeen }: Facts): Era | undefined {
  if (method === INITIALIZE || method === INITIALIZED) return "legacy";
  if (method === DISCOVER || metaVersion !== undefined || isModern(header)) return "modern";
  if (isDated(header)) return "legacy";
  // Modern notifications have no _meta either.
  return (bodySeen || header === "") && method !== undefined && !isNotification(method) ? "legacy" : undefined;
}

export function authFailureOf(facts: Facts): string | undefined {
  const complaint = complaintOf(facts);
  if (complaint !== undefined && !PROTOCOL_COMPLAINTS.includes(complaint)) return complaint;
  return facts.status === 401 ? "unauthenticated" : facts.status === 403 ? "forbidden" : undefined;
}

export function faultOf(facts: Facts): Fault | undefined {
  if (facts.code === ERROR_CODES.headerMismatch) return "-32020";
  if (facts.code === ERROR_CODES.missingCapability) return "-32021";
  if (facts.code === ERROR_CODES.unsupportedVersion) return "-32022";
  const complaint = complaintOf(facts);
  // A legacy server with sessions tells a modern request that it is "not initialized".
  if (complaint === "version" || (complaint === "notInitialized" && eraOf(facts) === "modern"))
    return "otherVersionRefusals";
  if (facts.code === ERROR_CODES.unknownMethod) return "unknownMethod";
  return authFailureOf(facts) === undefined ? undefined : "unauthorised";
}

/** What the gateway turned the request down for, if that can leave a client blocked. */
export function refusalOf(facts: Facts): "version" | "header" | undefined {
  const fault = faultOf(facts);
  if (fault === "-32022" || fault === "otherVersionRefusals") return "version";
  if (fault === "-32020" || complaintOf(facts) === "header") return "header";
  if (facts.method !== DISCOVER || fault === "-32021") return undefined;
  return facts.status === 400 || facts.status === 404 || fault === "unknownMethod" ? "header" : undefined;
}

export function isAccepted(facts: Facts): boolean {
  if (refusalOf(facts) !== undefined || facts.code === ERROR_CODES.missingCapability) return false;
  if (facts.status !== undefined) return facts.status >= 200 && facts.status < 300;
  return facts.completed === true || (facts.admitted === true && complaintOf(facts) === undefined);
}

export function roleOf(facts: Facts): RequestRole {
  if (!isAccepted(facts)) return "other";
  if (isCall(facts.method)) return "working";
  if (facts.method === INITIALIZE) return facts.answered === undefined ? "other" : "negotiated";
  return facts.method === DISCOVER && facts.code === undefined ? "negotiated" : "other";
}

/** The version that the request itself names. */
export const namedVersionOf = (facts: Facts): string | undefined =>
  facts.method === INITIALIZE ? facts.asked : facts.header || facts.metaVersion;

/** What a request's connection knows of its version. */
export interface Handshake {
  answered?: string;
  /** Another handshake under the same key was answered otherwise. */
  disputed?: boolean;
}

export function versionOf(facts: Facts, handshake?: Handshake): { version: string; basis: Basis } {
  const stated = (facts.method === INITIALIZE ? facts.answered : undefined) ?? namedVersionOf(facts);
  if (stated) return { version: stated, basis: "stated" };
  // A POST of unknown method may be a handshake, which never has the header.
  const mayBeHandshake = facts.method === INITIALIZE || (facts.method === undefined && facts.verb === undefined);
  if (facts.header === "" && !mayBeHandshake) return { version: HEADERLESS_VERSION, basis: "assumed" };
  if (facts.refusedVersion) return { version: facts.refusedVersion, basis: "stated" };

  const answered = eraOf(facts) === "modern" ? undefined : handshake?.answered;
  if (answered !== undefined && isLegacy(answered) && !handshake?.disputed)
    return { version: answered, basis: "inferred" };
  // A handshake that was answered with a modern version still leaves a legacy client.
  if (answered !== undefined || (facts.bodyWhole && eraOf(facts) === "legacy"))
    return { version: LEGACY_ERA, basis: "era" };
  return { version: UNKNOWN_VERSION, basis: "none" };
}
