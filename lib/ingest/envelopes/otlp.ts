import { agentgateway } from "../formats/access/gateways";
import { otelSpan } from "../formats/otel-span";
import { span as agentCoreSpan } from "../formats/span";
import { gatewayOf, isObject, type Json, list, object, text } from "../formats/values";
import { opened } from "./otlp-protobuf";
import type { RecordSink } from "./sink";

const SPAN_KINDS = ["UNSPECIFIED", "INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"];
const STATUS_CODES = ["UNSET", "OK", "ERROR"];
/** Its spans all name version 2025-06-18, whatever the client spoke. */
const ENVOY_AI_GATEWAY = "envoyproxy/ai-gateway";
const MAX_VALUE_DEPTH = 100;

/** OTLP's AnyValue as plain JSON. */
function plain(given: unknown, depth: number): unknown {
  // A copy, since a decoded message inherits a default for each field that it lacks.
  const { stringValue, intValue, boolValue, doubleValue, kvlistValue, arrayValue, bytesValue } = { ...object(given) };
  if (depth > MAX_VALUE_DEPTH) return undefined;
  if (isObject(kvlistValue)) return attributesOf(kvlistValue.values, depth + 1);
  if (isObject(arrayValue)) return list(arrayValue.values).map((item) => plain(item, depth + 1));
  if (intValue != null) return Number(intValue);
  if (typeof bytesValue === "string") return Buffer.from(bytesValue, "base64").toString();
  return stringValue ?? boolValue ?? doubleValue ?? (bytesValue instanceof Uint8Array ? String(bytesValue) : null);
}

/** Keys stay as they are: a dotted one is never made into nested objects. */
const attributesOf = (pairs: unknown, depth: number = 0): Json =>
  Object.fromEntries(list(pairs).map((pair) => [text(object(pair).key, 500), plain(object(pair).value, depth)]));

/** Bytes in protobuf, and hex of either case in JSON. */
const hex = (id: unknown): string =>
  id instanceof Uint8Array ? Buffer.from(id).toString("hex") : typeof id === "string" ? id.toLowerCase() : "";

/** A number, or a name as protobuf's own JSON has it. */
const nameOf = (value: unknown, names: string[]): string | undefined =>
  names[Number(value ?? 0)] ?? String(value).split("_").at(-1);

/** Protobuf's 64-bit integers print themselves in full. Zero means that there is none. */
const nanoseconds = (value: unknown): string | undefined =>
  value == null || String(value) === "0" ? undefined : String(value);

/** In the shape that the log group `aws/spans` has. */
function flatSpan(span: Json): Json & { name: string; attributes: Json; status: Json } {
  const { code, message } = object(span.status);
  return {
    name: text(span.name) ?? "",
    kind: nameOf(span.kind, SPAN_KINDS),
    traceId: hex(span.traceId),
    spanId: hex(span.spanId),
    parentSpanId: hex(span.parentSpanId),
    flags: span.flags,
    startTimeUnixNano: nanoseconds(span.startTimeUnixNano),
    endTimeUnixNano: nanoseconds(span.endTimeUnixNano),
    status: { code: nameOf(code, STATUS_CODES), message },
    attributes: attributesOf(span.attributes),
  };
}

function readSpans(spans: unknown[], scope: unknown, service: string | undefined, sink: RecordSink): void {
  const isProxy = scope === ENVOY_AI_GATEWAY;
  const namesClient = !isProxy && service !== sink.gateway && !service?.startsWith("unknown_service");
  const format = otelSpan({
    clientName: namesClient ? service : undefined,
    trustsVersion: !isProxy && sink.trustsVersionOf(service),
  });
  for (const given of spans) {
    const span = flatSpan(opened("Span", given));
    if (span.name.startsWith("AgentCore.")) sink.known(span, agentCoreSpan);
    else if (scope !== "agentgateway" && service !== "agentgateway") sink.known(span, format);
    // Its span of a request repeats the line of its access log, and the spans below that add nothing.
    else if (!agentgateway.recognises(span.attributes)) sink.skipped();
    else {
      const ids = { "trace.id": span.traceId, "span.id": span.spanId };
      sink.known(
        { time: span.startTimeUnixNano, error: span.status.message, ...span.attributes, ...ids },
        agentgateway,
      );
    }
  }
}

/** A collector leaves a line in the body, or parses it into the body or the attributes. */
function contentOfLog(log: Json, resource: Json, sink: RecordSink): unknown {
  const [body, attributes] = [plain(log.body, 0), attributesOf(log.attributes)];
  const time = nanoseconds(log.timeUnixNano) ?? nanoseconds(log.observedTimeUnixNano);
  if (isObject(body) && "log" in body && "aws.request.id" in attributes)
    return {
      resource_arn: resource["cloud.resource_id"],
      timeUnixNano: time,
      trace_id: hex(log.traceId),
      body,
      attributes,
    };
  const parsed = { time, ...attributes };
  return body === null || sink.formatOf(parsed) ? parsed : body;
}

export const isOtlpExport = (value: Json): boolean => "resourceSpans" in value || "resourceLogs" in value;

/** Gives the sink each span of an export, and `unwrap` the content of each log record. */
export function unwrapOtlp(exported: Json, sink: RecordSink, unwrap: (content: unknown) => void): void {
  for (const group of [...list(exported.resourceSpans), ...list(exported.resourceLogs)].map(object)) {
    const resource = attributesOf(object(group.resource).attributes);
    const service = text(resource["service.name"]);
    const arn = String(resource["cloud.resource_id"]);
    sink.resource = {
      gateway: gatewayOf(resource["erawatch.gateway"] ?? (arn.includes(":gateway/") ? arn : undefined)),
      service: service?.startsWith("unknown_service") ? undefined : gatewayOf(service?.replace(/[^\w.-]+/g, "-")),
    };
    for (const { scope, spans } of list(group.scopeSpans).map(object))
      readSpans(list(spans), object(scope).name, service, sink);
    for (const { logRecords } of list(group.scopeLogs).map(object))
      for (const log of list(logRecords)) unwrap(contentOfLog(opened("LogRecord", log), resource, sink));
    if (service !== undefined) sink.heardFrom(service);
  }
  sink.resource = undefined;
}
