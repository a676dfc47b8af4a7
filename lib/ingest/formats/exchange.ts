import { createParser } from "eventsource-parser";
import { fingerprint } from "@/lib/base/digest";
import { INITIALIZE, isCall } from "@/lib/protocol/methods";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import type { Format, Reading } from "./format";
import { listedHeaders, readHeaders } from "./headers";
import { addFeature, readAnswer, readRequest } from "./json-rpc";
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
  time,
} from "./values";

/** The JSON-RPC messages in a body; 2025-03-26 allowed batches. A body that is not JSON has none. */
function messagesIn(body: unknown): Json[] {
  try {
    return [typeof body === "string" ? JSON.parse(body) : body].flat().filter(isObject);
  } catch {
    return [];
  }
}

/** An answer is JSON or an event stream. An `endpoint` event is the mark of the HTTP+SSE transport. */
export function messagesInBody(body: unknown): { messages: Json[]; hasEndpoint: boolean } {
  const found = { messages: messagesIn(body), hasEndpoint: false };
  if (found.messages.length > 0 || typeof body !== "string") return found;
  const events = createParser({
    onEvent({ event, data }) {
      if (event === "endpoint") found.hasEndpoint = true;
      else for (const message of messagesIn(data)) found.messages.push(message);
    },
  });
  events.feed(`${body}\n\n`);
  return found;
}

function readResponse(reading: Reading, response: Json): void {
  const { messages, hasEndpoint } = messagesInBody(response.body);
  if (hasEndpoint) addFeature(reading, "http-sse");
  const answer = messages.find(({ result, error }) => result !== undefined || error !== undefined);
  if (answer) readAnswer(reading, answer);
  if (messages.some(({ method }) => method === "sampling/createMessage")) addFeature(reading, "sampling");
  reading.facts.status = httpStatus(response.status);

  const headers = Object.entries(object(response.headers));
  const challenge = String(headers.find(([name]) => name.toLowerCase() === "www-authenticate")?.[1]);
  if (challenge.includes("insufficient_scope")) reading.facts.complaint = "insufficientScope";
  else if (challenge.includes("invalid_token"))
    reading.facts.complaint ??= /expired/i.test(challenge) ? "expiredToken" : "invalidToken";

  if (reading.facts.method !== INITIALIZE) return;
  const session = listedHeaders(headers)["mcp-session-id"];
  reading.sender.session = session ? fingerprint(session) : undefined;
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
    if (verb === "POST") {
      const messages = messagesIn(request.body);
      const message = messages.find(({ method }) => typeof method === "string" && isCall(method)) ?? messages[0];
      if (message) {
        readRequest(reading, message);
        reading.facts.bodySeen = reading.facts.bodyWhole = true;
      }
    } else {
      reading.facts.verb = verb;
    }
    if (isObject(request.headers)) readHeaders(reading, listedHeaders(Object.entries(request.headers)));
    if (isObject(record.response)) readResponse(reading, record.response);
    return reading;
  },
};
