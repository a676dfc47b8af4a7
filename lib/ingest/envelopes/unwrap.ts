import { gunzipSync } from "node:zlib";
import { isObject, type Json, object } from "../formats/values";
import { MAX_EXPANSION, MAX_LAYERS, MAX_NESTING, MAX_RECORD_BYTES } from "../limits";
import { AGENTGATEWAY_LINE, readAgentgatewayLine } from "./agentgateway-text";
import { isGzip } from "./decompress";
import { Framer, LIST_KEYS, OVERSIZED } from "./framer";
import { matchLogLine } from "./log-line";
import { isOtlpExport, unwrapOtlp } from "./otlp";
import type { RecordSink } from "./sink";

export const TOO_LARGE = "It is larger than 16 MiB.";

/** What AWS itself writes to test a destination, and around each run of a Lambda function. */
const AWS_OWN_LINE =
  /^(CWL CONTROL MESSAGE|Permission Check Successful|Permissions are set correctly)|^.{0,200}\b((START|END|REPORT) RequestId:|INIT_(START|REPORT) )/;
/** Docker and Fluent Bit put a line under `log`. */
const MESSAGE_KEYS = ["message", "@message", "CloudTrailEvent", "log"] as const;
const NO_BREAK_SPACE = "\u00a0";
const BASE64_GZIP = /^H4sI[\w+/=]+$/;

function isTooDeep(value: unknown, depth: number = 0): boolean {
  if (depth > MAX_NESTING) return true;
  return typeof value === "object" && value !== null && Object.values(value).some((each) => isTooDeep(each, depth + 1));
}

function unwrapBase64(data: string, sink: RecordSink, layer: number): void {
  let bytes: Buffer = Buffer.from(data, "base64");
  try {
    if (isGzip(bytes))
      bytes = gunzipSync(bytes, { maxOutputLength: Math.min(MAX_RECORD_BYTES, bytes.length * MAX_EXPANSION) });
  } catch {
    sink.broken("Its compressed data is damaged, or expands beyond the limit.");
    return;
  }
  if (bytes.length > 0) unwrapText(bytes.toString(), sink, layer + 1);
}

/** Text that is not one JSON value may be several, or one behind a timestamp. */
function unwrapFramed(text: string, sink: RecordSink, layer: number): void {
  const bytes = Buffer.from(text);
  const { spans } = new Framer(false).push([bytes], true);
  if (spans.length === 0) sink.broken("It is empty, or not a valid CSV row.");
  for (let i = 0; i < spans.length; i += 3) {
    if (spans[i] === OVERSIZED) sink.broken(TOO_LARGE);
    else unwrapText(bytes.toString("utf8", spans[i], spans[i + 1]), sink, layer, true);
  }
}

export function unwrapText(given: string, sink: RecordSink, layer: number = 0, isFramed: boolean = false): void {
  // Copying from a web page turns spaces into no-break spaces.
  const text = given.includes(NO_BREAK_SPACE) ? given.replaceAll(NO_BREAK_SPACE, " ") : given;
  let value: unknown = matchLogLine(text);
  if (value === undefined && /^\s*[{["]/.test(text)) {
    try {
      value = JSON.parse(text);
    } catch {
      // The parser's message quotes the text, so it goes no further.
    }
    if (text.length > 2 * MAX_NESTING && isTooDeep(value))
      return sink.broken(`It is nested more than ${MAX_NESTING} levels deep.`);
  }

  value ??= readAgentgatewayLine(text);

  if (value !== undefined) unwrap(value, sink, layer);
  else if (AWS_OWN_LINE.test(text)) sink.skipped();
  else if (BASE64_GZIP.test(text.trim()) && layer < MAX_LAYERS) unwrapBase64(text, sink, layer);
  else if (!isFramed && (text.includes("{") || text.trim() === "")) unwrapFramed(text, sink, layer);
  else if (text.startsWith("{")) sink.broken("It is not valid JSON; it may have been cut short.");
  else sink.stranger(text);
}

/** Many logs have a `message` of their own, which is a few words and no record. */
const mayBeRecord = (message: unknown): boolean =>
  typeof message === "string"
    ? message.includes("{") || [BASE64_GZIP, AWS_OWN_LINE, AGENTGATEWAY_LINE].some((start) => start.test(message))
    : isObject(message);

/** A row of `get-query-results`, or of `--query 'events[*].[timestamp,message]'`, is one record. */
function rowAsRecord(row: unknown[]): Json | undefined {
  if (row.length > 0 && row.every((cell) => isObject(cell) && "field" in cell)) {
    return Object.fromEntries(row.map((cell) => [String(object(cell).field), object(cell).value]));
  }
  return typeof row[0] === "number"
    ? { message: row.findLast((cell) => String(cell).startsWith("{")) ?? row.at(-1) }
    : undefined;
}

export function unwrap(value: unknown, sink: RecordSink, layer: number): void {
  if (layer > MAX_LAYERS) return sink.broken(`It is wrapped in more than ${MAX_LAYERS} envelopes.`);
  if (typeof value === "string") return unwrapText(value, sink, layer + 1);
  if (Array.isArray(value)) {
    const row = rowAsRecord(value);
    for (const item of row ? [row] : value) unwrap(item, sink, layer + 1);
    return;
  }
  if (!isObject(value)) return sink.stranger(value);

  const format = sink.formatOf(value);
  if (format) return sink.known(value, format);
  if (isOtlpExport(value)) return unwrapOtlp(value, sink, (content) => unwrap(content, sink, layer + 1));
  const inner = MESSAGE_KEYS.map((key) => value[key]).find(mayBeRecord);
  if (inner !== undefined) return unwrap(inner, sink, typeof inner === "string" ? layer : layer + 1);
  const items = [...LIST_KEYS, "records"].map((key) => value[key]).find(Array.isArray);
  if (items) {
    for (const item of items) unwrap(item, sink, layer + 1);
    return;
  }
  const data = object(value.awslogs).data ?? object(value.kinesis).data ?? value.data;
  if (typeof data === "string" && /^(H4sI|ey|$)/.test(data)) return unwrapBase64(data, sink, layer);
  if ("digestStartTime" in value) return sink.skipped();
  sink.stranger(value);
}
