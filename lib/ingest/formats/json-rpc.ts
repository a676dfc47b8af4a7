import { unwrapName } from "@/lib/protocol/client-names";
import { EXTENSION_PREFIX, FEATURE_OF_CAPABILITY, FEATURE_OF_METHOD } from "@/lib/protocol/features";
import { CALL_TOOL, INITIALIZE, META } from "@/lib/protocol/methods";
import { isDated } from "@/lib/protocol/versions";
import { type Complaint, MAX_LIST_LENGTH } from "@/lib/traffic/sighting";
import type { Reading } from "./format";
import { integer, isObject, type Json, list, object, text, traceId, versionText } from "./values";

export function addFeature({ sender }: Reading, feature: string | undefined): void {
  if (feature === undefined || sender.features?.includes(feature)) return;
  sender.features = [...(sender.features ?? []), feature].sort().slice(0, MAX_LIST_LENGTH);
}

export function readClient(reading: Reading, clientInfo: unknown, capabilities: unknown): void {
  const declared =
    isObject(clientInfo) && typeof clientInfo.name === "string" ? unwrapName(clientInfo.name) : undefined;
  const name = text(declared?.name);
  if (name !== undefined) {
    reading.sender.name = name;
    reading.sender.build = text(object(clientInfo).version);
    reading.sender.wrapper = text(declared?.wrapper);
  }
  if (!isObject(capabilities)) return;
  for (const capability in capabilities) addFeature(reading, FEATURE_OF_CAPABILITY.get(capability));
  for (const extension of Object.keys(object(capabilities.extensions)).slice(0, MAX_LIST_LENGTH)) {
    addFeature(reading, text(EXTENSION_PREFIX + extension));
  }
}

/** Takes the few listed fields of a JSON-RPC request. Arguments are never looked at. */
export function readRequest(reading: Reading, message: Json): void {
  const { facts } = reading;
  const method = typeof message.method === "string" ? text(message.method) : undefined;
  if (method === undefined) return;
  const params = object(message.params);
  const meta = object(params._meta);
  facts.method = method;

  if (method === INITIALIZE) {
    facts.asked = versionText(params.protocolVersion);
    readClient(reading, params.clientInfo, params.capabilities);
  } else {
    if (method === CALL_TOOL) facts.tool = text(params.name);
    facts.metaVersion = versionText(meta[META.version]);
    readClient(reading, meta[META.clientInfo], meta[META.capabilities]);
  }
  addFeature(reading, FEATURE_OF_METHOD.get(method));
  if (meta[META.logLevel] !== undefined) addFeature(reading, "logging");
  if (params.task !== undefined && facts.metaVersion === undefined) addFeature(reading, "tasks-2025");
  reading.traceId ??= traceId(meta.traceparent);
}

const COMPLAINT_PATTERNS: [Complaint, RegExp][] = [
  ["policyDenied", /^Tool Execution Denied/i],
  ["wafBlocked", /^Authorization error - Request forbidden/i],
  ["missingToken", /^Missing (Bearer|Authentication) token/i],
  ["expiredToken", /^(Expired (Bearer )?token|(The )?(Bearer |security )?token\b.{0,40}\bexpired)/i],
  ["invalidToken", /^Invalid (Bearer )?token/i],
  ["insufficientScope", /^insufficient[ _]scope/i],
  ["version", /^(Bad Request: )?(Unsupported (MCP[ -])?protocol[ -]version|protocol version .{0,40}not supported)/i],
  ["notInitialized", /^(Bad Request: )?Server not initialized/i],
  ["header", /^(Bad Request: )?(Header ?mismatch|the request headers and body disagree)/i],
];

const QUOTED_VERSION = /protocol version: (\d{4}-\d\d-\d\d(?:, \d{4}-\d\d-\d\d)*|[\w.-]+$)/i;
const QUOTED_LIST = /\(supported versions: ([\d, -]+)\)/;

function datedVersions(versions: unknown[]): string[] | undefined {
  const dated = versions.filter((version): version is string => typeof version === "string" && isDated(version));
  return dated.length > 0 ? [...new Set(dated)].sort().slice(0, MAX_LIST_LENGTH) : undefined;
}

/** Keeps what an error message is about, and none of its words. */
export function readErrorText({ facts }: Reading, message: string): void {
  facts.complaint = COMPLAINT_PATTERNS.find(([, pattern]) => pattern.test(message))?.[0];
  if (facts.complaint !== "version") return;
  facts.refusedVersion = versionText(QUOTED_VERSION.exec(message)?.[1]);
  facts.supported = datedVersions(QUOTED_LIST.exec(message)?.[1]?.split(", ") ?? []);
}

/** Takes the few listed fields of a JSON-RPC answer. */
export function readAnswer(reading: Reading, { result, error }: Json): void {
  const { facts } = reading;
  if (isObject(error)) {
    facts.answerSeen = true;
    facts.code = integer(error.code);
    if (typeof error.message === "string") readErrorText(reading, error.message);
    const { requested, supported } = object(error.data);
    const listed = datedVersions(list(supported));
    if (listed && requested !== undefined) facts.complaint = "version";
    if (facts.complaint === "version" || listed) {
      facts.refusedVersion = versionText(requested) ?? facts.refusedVersion;
      facts.supported = listed ?? facts.supported;
    }
  } else if (result !== undefined) {
    facts.answerSeen = true;
    const { protocolVersion, supportedVersions, content } = object(result);
    if (content !== undefined) return;
    facts.answered = versionText(protocolVersion);
    facts.supported = datedVersions(list(supportedVersions));
  }
}
