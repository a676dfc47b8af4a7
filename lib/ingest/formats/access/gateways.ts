import { ERROR_CODES } from "@/lib/protocol/methods";
import { SIGHT_BITS } from "@/lib/traffic/source-kinds";
import type { Format } from "../format";
import { readErrorText } from "../json-rpc";
import { isObject, type Json } from "../values";
import { readAccessLine } from "./access-log";
import { type FieldMapping, fieldOf } from "./mapping";
import { PRESETS } from "./presets";

const preset = (mapping: FieldMapping, recognises: (record: Json) => boolean): Format => ({
  source: "access",
  recognises,
  read: (record) => readAccessLine(record, mapping),
});

const isRecipe = (record: Json): boolean => "mcp_protocol_version" in record && "status" in record;

/** agentgateway logs its own refusals as text, and sends these codes for them. */
const CODE_OF_REFUSAL: [RegExp, number][] = [
  [/^unsupported MCP protocol version/, ERROR_CODES.unsupportedVersion],
  [/header\/body mismatch$|^invalid MCP routing header/, ERROR_CODES.headerMismatch],
  [/^method not found/, ERROR_CODES.unknownMethod],
  [/^invalid request parameters/, -32602],
];

export const agentgateway: Format = {
  source: "access",

  recognises: (record) =>
    ("src.addr" in record && "http.method" in record) || ("scope" in record && "level" in record && "time" in record),

  read(record) {
    if (!("http.method" in record) || record.protocol !== "mcp") return undefined;
    // The gateway has said that it is MCP, whatever the path.
    const path = String(record["http.path"]).replace(/^[^?]*/, "/mcp");
    const reading = readAccessLine({ ...record, "http.path": path }, PRESETS.agentgateway);
    if (!reading) return undefined;
    const refusal = /^mcp: (.*)/.exec(String(record.error))?.[1];
    if (refusal !== undefined) {
      readErrorText(reading, refusal);
      reading.facts.code ??= CODE_OF_REFUSAL.find(([pattern]) => pattern.test(refusal))?.[1];
    }
    reading.facts.sources |= SIGHT_BITS.outcome;
    return reading;
  },
};

const envoyAiGateway: Format = {
  source: "access",
  recognises: (record) => "start_time" in record && ("mcp.method.name" in record || "mcp_backend" in record),
  // A line without the method is the client's side of a request that has lines with it, or is no MCP.
  read: (record) =>
    fieldOf(record, PRESETS["Envoy AI Gateway"].method) == null
      ? undefined
      : readAccessLine(record, PRESETS["Envoy AI Gateway"]),
};

export const OTHER_GATEWAYS: readonly Format[] = [
  preset(PRESETS.nginx, (record) => isRecipe(record) && "duration_seconds" in record),
  preset(PRESETS.Envoy, (record) => isRecipe(record) && "http_method" in record),
  envoyAiGateway,
  agentgateway,
  preset(PRESETS.Kong, (record) => "started_at" in record && isObject(record.request) && isObject(record.latencies)),
];
