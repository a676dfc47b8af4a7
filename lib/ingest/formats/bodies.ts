import { createParser } from "eventsource-parser";
import { isCall } from "@/lib/protocol/methods";
import type { Reading } from "./format";
import { addFeature, readAnswer, readRequest } from "./json-rpc";
import { isObject, type Json } from "./values";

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

export function readRequestBody(reading: Reading, body: unknown): void {
  const messages = messagesIn(body);
  const message = messages.find(({ method }) => typeof method === "string" && isCall(method)) ?? messages[0];
  if (!message) return;
  readRequest(reading, message);
  reading.facts.bodySeen = reading.facts.bodyWhole = true;
}

export function readAnswerBody(reading: Reading, body: unknown): void {
  const { messages, hasEndpoint } = messagesInBody(body);
  if (hasEndpoint) addFeature(reading, "http-sse");
  const answer = messages.find(({ result, error }) => result !== undefined || error !== undefined);
  if (answer) readAnswer(reading, answer);
  if (messages.some(({ method }) => method === "sampling/createMessage")) addFeature(reading, "sampling");
}
