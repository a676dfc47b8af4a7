import { CALL_TOOL } from "@/lib/protocol/methods";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import type { Format, Reading } from "./format";
import { readJavaMessage } from "./java-map";
import { readAnswer, readErrorText, readRequest } from "./json-rpc";
import { remembering, rememberingLast } from "./memo";
import { time } from "./time";
import { BadRecord, callerOf, gatewayOf, idText, isObject, type Json, object, text, traceId } from "./values";

const RECEIVED = /^Received request for (\S+) method/;
const REACHED_TOOL =
  /^(?:Executing tool|Processing request for tool|An error occurred while executing tool:) (\S+) from target/;
const WORTH_READING = /(?:protocolVersion|supportedVersions|error)=/;

/** Most answers are tool results, which say nothing of versions and need not be read. */
const isWorthReading = (answer: unknown): answer is string => typeof answer === "string" && WORTH_READING.test(answer);

function readBody(reading: Reading, body: Json): void {
  const { facts } = reading;
  const message = typeof body.log === "string" ? body.log : "";

  if (typeof body.requestBody === "string") {
    const request = readJavaMessage(body.requestBody.trim());
    readRequest(reading, request.message);
    if (request.whole) facts.bodySeen = facts.bodyWhole = true;
  }
  if (message.startsWith("Successfully processed request")) facts.completed = facts.answerSeen = true;
  else if (body.isError === true && body.policy === undefined) readErrorText(reading, message);
  if (isWorthReading(body.responseBody)) readAnswer(reading, readJavaMessage(body.responseBody.trim()).message);

  const tool = REACHED_TOOL.exec(message)?.[1];
  if (tool !== undefined) {
    facts.method = CALL_TOOL;
    facts.tool = text(tool);
    facts.admitted = true;
    if (body.isError === true) facts.answerSeen = true;
  }
  facts.method ??= text(RECEIVED.exec(message)?.[1]);
  if (body.policy !== undefined) reading.sender.caller = callerOf(object(object(body.policy).principal).entityId);
}

const NOBODY: Reading["sender"] = Object.freeze({});

/** Three lines in four only name a step, in words that recur. What those say is worked out once, and shared. */
const factsOfStep = remembering((log) => {
  const facts: Reading["facts"] = { sources: SOURCE_KINDS.application.bit, tracedByGateway: true };
  readBody({ time: 0, sender: NOBODY, facts }, { log });
  return facts;
});

const isStep = ({ log, isError, policy, requestBody, responseBody }: Json): boolean =>
  typeof log === "string" &&
  log.length < 300 &&
  isError === false &&
  policy === undefined &&
  requestBody === undefined &&
  !isWorthReading(responseBody);

/** Runtimes and memories log in the same shape. */
const isNoGateway = rememberingLast(
  (arn: unknown) => typeof arn === "string" && arn.startsWith("arn:") && !arn.includes(":gateway/"),
);
const requestIdOf = rememberingLast(idText);
const traceIdOf = rememberingLast(traceId);

export const applicationLog: Format = {
  source: "application",

  recognises: (record) => "resource_arn" in record || ("request_id" in record && "event_timestamp" in record),

  read(record) {
    const { resource_arn: arn, body } = record;
    if (isNoGateway(arn)) return undefined;
    if (!isObject(body)) throw new BadRecord("It has no body object.");

    const reading: Reading = {
      gateway: gatewayOf(arn),
      requestId: requestIdOf(record.request_id ?? object(record.attributes)["aws.request.id"]),
      time: time(record.event_timestamp ?? record.timeUnixNano, "event_timestamp"),
      traceId: traceIdOf(record.trace_id),
      sender: {},
      facts: { sources: SOURCE_KINDS.application.bit },
    };
    if (reading.traceId) reading.facts.tracedByGateway = true;
    if (body.routing !== undefined || record.routing !== undefined) reading.facts.foreign = true;
    else if (reading.traceId && isStep(body)) {
      reading.sender = NOBODY;
      reading.facts = factsOfStep(String(body.log));
    } else readBody(reading, body);
    return reading;
  },
};
