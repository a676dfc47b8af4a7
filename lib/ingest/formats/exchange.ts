import { INITIALIZE } from "@/lib/protocol/methods";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { readAnswerBody, readRequestBody } from "./bodies";
import { fingerprintOf } from "./fingerprint";
import type { Format, Reading } from "./format";
import { listedHeaders, readHeaders } from "./headers";
import { time } from "./time";
import {
  BadRecord,
  callerOf,
  gatewayOf,
  httpStatus,
  idText,
  integer,
  isObject,
  type Json,
  object,
  text,
} from "./values";

function readResponse(reading: Reading, response: Json): void {
  readAnswerBody(reading, response.body);
  reading.facts.status = httpStatus(response.status);

  const headers = Object.entries(object(response.headers));
  const challenge = String(headers.find(([name]) => name.toLowerCase() === "www-authenticate")?.[1]);
  if (challenge.includes("insufficient_scope")) reading.facts.complaint = "insufficientScope";
  else if (challenge.includes("invalid_token"))
    reading.facts.complaint ??= /expired/i.test(challenge) ? "expiredToken" : "invalidToken";

  if (reading.facts.method === INITIALIZE)
    reading.sender.session = fingerprintOf(listedHeaders(headers)["mcp-session-id"]);
}

/** Erawatch's own format: one HTTP request and its answer. */
export const exchange: Format = {
  source: "exchange",

  recognises: (record) => isObject(record.request) && ("time" in record || "requestId" in record),

  read(record) {
    const request = object(record.request);
    const verb = text(request.method)?.toUpperCase();
    const gateway = gatewayOf(record.gateway);
    if (verb === undefined) throw new BadRecord("It has no request.method.");
    if (record.gateway != null && gateway === undefined)
      throw new BadRecord("Its gateway is neither an id nor an ARN.");

    const reading: Reading = {
      gateway,
      requestId: idText(record.requestId),
      time: time(record.time, "time"),
      durationMs: integer(record.durationMs, 0),
      sender: { caller: callerOf(record.caller) },
      facts: { sources: SOURCE_KINDS.exchange.bit },
    };
    if (verb === "POST") readRequestBody(reading, request.body);
    else reading.facts.verb = verb;
    if (isObject(request.headers)) readHeaders(reading, listedHeaders(Object.entries(request.headers)));
    if (isObject(record.response)) readResponse(reading, record.response);
    return reading;
  },
};

/** The exchanges that deploy/interceptor writes. They are a source of their own, since they may lack the gateway's id. */
export const interceptor: Format = {
  source: "interceptor",

  recognises: (record) => record.source === "interceptor" && exchange.recognises(record),

  read(record) {
    const reading = exchange.read(record);
    if (reading) reading.facts.sources = SOURCE_KINDS.interceptor.bit;
    return reading;
  },
};
