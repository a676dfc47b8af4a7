import { CALL_TOOL, DISCOVER, INITIALIZE, INITIALIZED } from "@/lib/protocol/methods";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import type { Format, Reading } from "./format";
import { time } from "./time";
import {
  callerOf,
  gatewayOf,
  httpStatus,
  idText,
  integer,
  isObject,
  type Json,
  text,
  traceId,
  versionText,
} from "./values";

const GATEWAY_SPAN = /^AgentCore\.Gateway\.([^.]+)(\.)?/;
const INNER: ReadonlySet<string> = new Set([
  "InboundAuth",
  "AuthorizeRequest",
  "EvaluateRoutingRules",
  "TargetInvocation",
]);
const METHOD_OF_SPAN: ReadonlyMap<string, string> = new Map([
  ["Initialize", INITIALIZE],
  ["NotificationsInitialized", INITIALIZED],
  ["Discover", DISCOVER],
  ["ListTools", "tools/list"],
  ["InvokeTool", CALL_TOOL],
]);

/** Logs Insights flattens a span into dotted keys. */
const attributesOf = (record: Json): ((name: string) => unknown) => {
  const { attributes } = record;
  return isObject(attributes) ? (name) => attributes[name] : (name) => record[`attributes.${name}`];
};

/** A record of the `aws/spans` log group, which is not OTLP. */
export const span: Format = {
  source: "spans",

  recognises: (record) => "spanId" in record && "startTimeUnixNano" in record && !Array.isArray(record.attributes),

  read(record) {
    const attribute = attributesOf(record);
    const [, operation, nested] = GATEWAY_SPAN.exec(String(record.name)) ?? [];
    if (operation === undefined || nested) return undefined;
    const caller = callerOf(attribute("jwt.sub"));
    const isInner = INNER.has(operation) || (record.kind !== undefined && record.kind !== "SERVER");
    const requestId = idText(attribute("aws.request.id"));
    if (isInner && (caller === undefined || requestId === undefined)) return undefined;

    const reading: Reading = {
      gateway: gatewayOf(attribute("aws.resource.arn")) ?? gatewayOf(attribute("gateway.id")),
      requestId,
      time: time(record.startTimeUnixNano, "startTimeUnixNano"),
      sender: { caller },
      facts: { sources: isInner ? 0 : SOURCE_KINDS.spans.bit },
    };
    if (isInner) return reading;

    const { facts } = reading;
    if (operation === "InvokeHttp") return { ...reading, facts: { sources: 0, foreign: true } };
    const path = text(attribute("url.path"));
    const verb = text(attribute("http.method"));
    if (verb !== undefined && verb !== "POST") facts.verb = verb;
    else facts.method = path === undefined || path.startsWith("/") ? METHOD_OF_SPAN.get(operation) : path;
    facts.tool = text(attribute("tool.name"));
    facts.status = httpStatus(attribute("http.response.status_code") ?? attribute("http.status_code"));
    facts.code = integer(attribute("jsonrpc.error.code"));
    facts.header = versionText(attribute("mcp.protocol.version"));
    if (facts.status !== undefined) facts.answerSeen = true;
    reading.durationMs = integer(attribute("latency_ms"), 0) ?? integer(Number(record.durationNano) / 1e6, 0);
    reading.traceId = traceId(record.traceId);
    if (reading.traceId) facts.tracedByGateway = true;
    return reading;
  },
};
