import { createParser } from "eventsource-parser";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { type Incoming, post } from "@/lib/base/outbound";
import { SECOND } from "@/lib/base/time";
import { messagesInBody } from "@/lib/ingest/formats/bodies";
import { idText, integer, isObject, type Json, object } from "@/lib/ingest/formats/values";
import { PROBE_NAME } from "@/lib/traffic/probe-name";
import type { ProbeReport } from "./schemas";

export const LIMITS = { timeout: 15 * SECOND, maxBytes: 16 * 1024 * 1024 };

type Headers = Record<string, string>;

/** Returns the headers with the credentials added. */
export type Authorise = (headers: Headers, body: string) => Promise<Headers>;

export interface Answer {
  status: number;
  result?: Json;
  code?: number;
  data: Json;
  session?: string;
  hasChallenge: boolean;
}

const isAnswer = (message: Json): boolean => "result" in message || "error" in message;

/** A stream may stay open after its answer, so it is read only until then. */
async function answerIn({ headers, body }: Incoming): Promise<Json | undefined> {
  const isStream = String(headers["content-type"]).startsWith("text/event-stream");
  const decoder = new TextDecoder();
  let whole = "";
  let answer: Json | undefined;
  const events = createParser({
    onEvent({ data }) {
      answer ??= messagesInBody(data).messages.find(isAnswer);
    },
  });
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    if (isStream) events.feed(text);
    else whole += text;
    if (answer) return answer;
  }
  return messagesInBody(whole).messages.find(isAnswer);
}

/** Raw JSON-RPC over HTTP. An SDK would not send the wrong requests that a probe has to. */
export class Wire {
  readonly requests: ProbeReport["requests"] = [];
  private nextId = 1;

  constructor(
    private readonly url: string,
    private readonly authorise: Authorise,
  ) {}

  async send(method: string, params: Json | undefined, own: Headers, authorise = this.authorise): Promise<Answer> {
    const id = method.startsWith("notifications/") ? undefined : this.nextId++;
    const body = JSON.stringify({ jsonrpc: "2.0", id, method, params });
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "user-agent": `${PROBE_NAME}/1`,
      ...own,
    };
    const at = Date.now();
    const response = await post(this.url, { ...LIMITS, body, headers: await authorise(headers, body) });
    const requestId = idText(response.headers["x-amzn-requestid"] ?? response.headers["x-request-id"]);
    if (requestId) this.requests.push({ id: requestId, at });
    const message = await answerIn(response).catch((error: unknown) => {
      throw isRefusal(error) ? error : new Refusal("unavailable", `The answer to ${method} broke off, or never ended.`);
    });

    const { status } = response;
    // Being throttled or sent elsewhere says nothing about the protocol, so it must not be graded.
    if ((status >= 300 && status < 400) || [429, 502, 503, 504].includes(status)) {
      const advice = status < 400 ? "Redirects are not followed: give the final address." : "Try again later.";
      throw new Refusal("unavailable", `The endpoint answered ${method} with HTTP ${status}. ${advice}`);
    }
    return {
      status,
      result: status === 200 && isObject(message?.result) ? message.result : undefined,
      code: integer(object(message?.error).code),
      data: object(object(message?.error).data),
      session: response.headers["mcp-session-id"]?.toString(),
      hasChallenge: "www-authenticate" in response.headers,
    };
  }
}
