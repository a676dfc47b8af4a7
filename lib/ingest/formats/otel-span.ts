import { CALL_TOOL, ERROR_CODES, INITIALIZE } from "@/lib/protocol/methods";
import { isModern } from "@/lib/protocol/versions";
import { SIGHT_BITS, SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { fingerprintOf } from "./fingerprint";
import type { Format, Reading } from "./format";
import { readClient, readErrorText } from "./json-rpc";
import { requestIdFrom } from "./request-id";
import { time } from "./time";
import { BadRecord, callerOf, httpStatus, integer, type Json, object, text, traceId, versionText } from "./values";

/** The conventions are still changing: the current name of each attribute, then older ones and other libraries'. */
const NAMES = {
  method: ["mcp.method.name"],
  version: ["mcp.protocol.version"],
  id: ["jsonrpc.request.id", "rpc.jsonrpc.request_id", "mcp.request.id"],
  tool: ["gen_ai.tool.name", "mcp.tool.name"],
  code: ["rpc.status_code", "rpc.response.status_code", "rpc.jsonrpc.error_code"],
  status: ["http.response.status_code", "http.status_code"],
  transport: ["network.transport", "mcp.transport"],
} as const;

const FROM_SERVER =
  /^(sampling\/|elicitation\/|roots\/list$|notifications\/(message|progress|(tools|prompts|resources|elicitation|subscriptions)\/))/;
const STDIO = /^(pipe|stdio)/i;
const [INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR, PARSE_ERROR] = [-32600, -32602, -32603, -32700];
/** Bits of a span's flags: whether it is known that the parent is in another process, and that it is. */
const [PARENT_FLAGS, PARENT_IS_LOCAL] = [0x300, 0x100];

/** What is known of the service whose spans these are. */
export interface Emitter {
  /** The name to give the client, if the service is one. */
  clientName?: string;
  trustsVersion: boolean;
}

/**
 * A server span's parent is its client span, so both come to the same id in whatever order and batches they arrive.
 * The JSON-RPC id keeps apart the requests under a parent that is something else, such as an agent's turn.
 */
function requestIdOf(span: Json, method: string, rpcId: unknown): string {
  const mayHaveClientSpan = span.kind !== "CLIENT" && (Number(span.flags) & PARENT_FLAGS) !== PARENT_IS_LOCAL;
  const anchor = (mayHaveClientSpan && span.parentSpanId) || span.spanId;
  return requestIdFrom(`${span.traceId} ${anchor} ${method} ${rpcId ?? ""}`);
}

/** Spans have no HTTP status, so this stands for the 2xx. */
function wasAccepted({ facts }: Reading, span: Json, errorType: unknown): boolean {
  const { code, complaint, header, status } = facts;
  if (complaint !== undefined || status !== undefined) return false;
  // A client's span also fails where the request never arrived.
  if (span.kind === "CLIENT") {
    const failed = errorType !== undefined || object(span.status).code === "ERROR";
    return code === undefined
      ? !failed || errorType === "tool_error"
      : code === INVALID_PARAMS || code === INTERNAL_ERROR;
  }
  return code !== INVALID_REQUEST && code !== PARSE_ERROR && !(code === ERROR_CODES.unknownMethod && isModern(header));
}

function readSpan(span: Json, { clientName, trustsVersion }: Emitter): Reading | undefined {
  const attributes = object(span.attributes);
  const attribute = (name: keyof typeof NAMES): unknown =>
    NAMES[name].map((each) => attributes[each]).find((value) => value != null);
  const method = text(attribute("method"));
  if (method === undefined || FROM_SERVER.test(method) || STDIO.test(String(attribute("transport")))) return undefined;
  if (traceId(span.traceId) === null || !span.spanId) throw new BadRecord("It lacks a traceId or spanId in hex.");

  const errorType = attributes["error.type"];
  const reading: Reading = {
    requestId: requestIdOf(span, method, attribute("id")),
    time: time(span.startTimeUnixNano, "startTimeUnixNano"),
    traceId: traceId(span.traceId),
    durationMs: integer((Number(span.endTimeUnixNano) - Number(span.startTimeUnixNano)) / 1e6, 0),
    sender: {
      caller: callerOf(attributes["enduser.id"]),
      session: fingerprintOf(attributes["mcp.session.id"]),
      userAgent: text(attributes["user_agent.original"]),
    },
    facts: {
      sources: SOURCE_KINDS.otel.bit,
      method,
      tool: method === CALL_TOOL ? text(attribute("tool")) : undefined,
      code: integer(attribute("code")) ?? integer(errorType, undefined, -1),
      status: httpStatus(attribute("status") ?? errorType),
    },
  };
  const { facts } = reading;
  const name = attributes["mcp.client.name"] ?? (span.kind === "CLIENT" ? clientName : undefined);
  readClient(reading, { name, version: attributes["mcp.client.version"] }, undefined);

  const version = trustsVersion ? versionText(attribute("version")) : undefined;
  // A handshake's span starts before there is an answer.
  facts[method === INITIALIZE ? "asked" : "header"] = version;
  if (version !== undefined) facts.sources |= SIGHT_BITS.headers;

  const { message } = object(span.status);
  if (typeof message === "string" && errorType !== "tool_error") readErrorText(reading, message);
  if (errorType === "unsupported_protocol_version") facts.complaint = "version";
  if (wasAccepted(reading, span, errorType)) facts.completed = facts.answerSeen = true;
  return reading;
}

/** A span by OpenTelemetry's conventions for MCP, from a server or a client. */
export const otelSpan = (emitter: Emitter): Format => ({
  source: "otel",
  recognises: (record) => "spanId" in record,
  read: (record) => readSpan(record, emitter),
});
