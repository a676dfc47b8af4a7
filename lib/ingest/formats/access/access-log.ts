import { SECOND } from "@/lib/base/time";
import { CALL_TOOL, INITIALIZE } from "@/lib/protocol/methods";
import { SIGHT_BITS, SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { readAnswerBody, readRequestBody } from "../bodies";
import { fingerprintOf } from "../fingerprint";
import type { Format, Reading } from "../format";
import { addFeature, readClient, readErrorText } from "../json-rpc";
import { time } from "../time";
import { BadRecord, callerOf, httpStatus, idText, integer, type Json, text, traceId, versionText } from "../values";
import { type FieldMapping, fieldOf, type MappedField } from "./mapping";

/** Stands for the method of an answered request whose log does not name it, so that it counts as a working call. */
const UNLOGGED_METHOD = "(not logged)";

const MCP_PATH = /\/(mcp|sse)([/?]|$)/;
/** The HTTP+SSE transport posts to an address with its session in it, and is answered 202 whatever it sends. */
const SSE_ADDRESS = /[?&]session_?id=/i;
const MCP_FIELDS: MappedField[] = ["version", "method", "session", "issuedSession"];
const DURATION = /^([\d.]+) ?(ms|s)$/;
const ENCODED_NAME = /^=\?base64\?(.*)\?=$/;

type Line = (field: MappedField) => unknown;

function durationOf(line: Line): number | undefined {
  const given = line("durationMs") ?? line("durationSeconds");
  const [, amount = given, unit = line("durationMs") == null ? "s" : "ms"] = DURATION.exec(String(given)) ?? [];
  return given == null ? undefined : integer(Number(amount) * (unit === "s" ? SECOND : 1), 0);
}

function toolOf(name: unknown): string | undefined {
  const encoded = typeof name === "string" ? ENCODED_NAME.exec(name)?.[1] : undefined;
  return text(encoded === undefined ? name : Buffer.from(encoded, "base64").toString());
}

/**
 * Legacy requests name their method only in the body, which a proxy may not log. Leaving them out of the working
 * calls would show a fleet as wholly modern, so whatever was answered counts, unless it is plainly a handshake.
 */
function standInForMethod({ facts, sender }: Reading, line: Line, isSse: boolean): void {
  if (line("issuedSession") != null && line("session") == null) facts.method = INITIALIZE;
  else if (facts.status === (isSse ? 202 : 200)) facts.method = UNLOGGED_METHOD;
  // With neither header it may still be a handshake, whose missing version header says nothing.
  if (facts.method === UNLOGGED_METHOD && facts.header === "" && !sender.session) facts.header = undefined;
}

function readMessage(reading: Reading, line: Line): void {
  const { facts } = reading;
  const isSse = SSE_ADDRESS.test(String(line("path")));
  readRequestBody(reading, line("requestBody"));
  facts.method ??= text(line("method"));
  if (facts.method === undefined) standInForMethod(reading, line, isSse);
  if (facts.method === CALL_TOOL) facts.tool ??= toolOf(line("tool"));
  if (facts.method === INITIALIZE) facts.asked ??= versionText(line("asked"));
  if (reading.sender.name === undefined)
    readClient(reading, { name: line("clientName"), version: line("clientVersion") }, undefined);
  if (isSse) addFeature(reading, "http-sse");
}

function readOutcome(reading: Reading, line: Line): void {
  const { facts } = reading;
  const error = line("error");
  if (typeof error === "string") readErrorText(reading, error);
  readAnswerBody(reading, line("responseBody"));
  facts.code ??= integer(line("code"));
  if (facts.method === INITIALIZE) {
    facts.answered ??= versionText(line("answered"));
    reading.sender.session = fingerprintOf(line("issuedSession") ?? line("session"));
  }
}

/** What a log shows depends on its fields, so each line says what it could see. */
function sightOf({ facts }: Reading, line: Line): number {
  const seesBodies = line("requestBody") != null && line("responseBody") !== undefined;
  return (
    (facts.header === undefined ? 0 : SIGHT_BITS.headers) |
    (seesBodies || line("answered") !== undefined ? SIGHT_BITS.bodies : 0) |
    (line("code") !== undefined || line("responseBody") !== undefined ? SIGHT_BITS.outcome : 0)
  );
}

export function readAccessLine(record: Json, mapping: FieldMapping): Reading | undefined {
  const line: Line = (field) => fieldOf(record, mapping[field]);
  const path = line("path");
  const isMcpPath = typeof path !== "string" || MCP_PATH.test(path) || SSE_ADDRESS.test(path);
  if (line("skipIf") != null || !(isMcpPath || MCP_FIELDS.some((field) => line(field) != null))) return undefined;

  // Zero or nothing stands where no answer was sent.
  if (integer(line("status") ?? 0, 0, 599) === undefined)
    throw new BadRecord(`Its ${mapping.status} is no HTTP status.`);

  const version = line("version");
  const reading: Reading = {
    requestId: idText(line("requestId")),
    time: time(line("time"), mapping.time),
    traceId: traceId(line("traceId")),
    durationMs: durationOf(line),
    sender: {
      caller: callerOf(line("caller")),
      userAgent: text(line("userAgent")),
      session: fingerprintOf(line("session")),
    },
    facts: {
      sources: SOURCE_KINDS.access.bit,
      status: httpStatus(line("status")),
      header: version === undefined ? undefined : (versionText(version) ?? ""),
    },
  };
  reading.coarse = reading.time % SECOND === 0;
  const verb = text(line("verb"))?.toUpperCase() ?? "POST";
  if (verb === "POST") readMessage(reading, line);
  else reading.facts.verb = verb;
  readOutcome(reading, line);
  reading.facts.sources |= sightOf(reading, line);
  return reading;
}

/** Any JSON access log. A line belongs to it if it has the mapping's time and status. */
export const accessLog = (mapping: FieldMapping): Format => ({
  source: "access",
  recognises: (record) => fieldOf(record, mapping.time) !== undefined && fieldOf(record, mapping.status) !== undefined,
  read: (record) => readAccessLine(record, mapping),
});
