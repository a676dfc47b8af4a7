import { text } from "node:stream/consumers";
import { limited } from "@/lib/base/bytes";
import { Refusal } from "@/lib/base/errors";
import { pool, query } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { messagesInBody } from "@/lib/ingest/formats/bodies";
import { exchange } from "@/lib/ingest/formats/exchange";
import { object } from "@/lib/ingest/formats/values";
import { faultOf, roleOf, versionOf } from "@/lib/traffic/outcome";
import type { Turn } from "../grade";
import { serveVersions } from "./serve-versions";
import { addTestTools, INSTRUCTIONS, roundTripOf } from "./tools";

const MAX_REQUESTS = 500;
const MAX_BODY_BYTES = 256 * 1024;

export interface TestTurn extends Turn {
  name?: string;
  build?: string;
  header?: string;
  metaVersion?: string;
}

/** Read as a log's record would be, so that no more of it is kept. */
function turnOf(request: Request, body: string, status: number, answer: string): TestTurn {
  const time = iso(Date.now());
  const { facts, sender, traceId } = exchange.read({
    time,
    request: { method: request.method, headers: Object.fromEntries(request.headers), body },
    response: { status, body: answer },
  }) as NonNullable<ReturnType<typeof exchange.read>>;
  const params = object(messagesInBody(body).messages[0]?.params);
  const result = object(messagesInBody(answer).messages.find((message) => message.result)?.result);
  const { method = null, tool = null, code = null, asked, header, metaVersion } = facts;
  return {
    time,
    method,
    tool,
    status,
    code,
    asked,
    header,
    metaVersion,
    ...versionOf(facts),
    role: roleOf(facts),
    fault: faultOf(facts) ?? null,
    name: sender.name,
    build: sender.build,
    features: sender.features,
    hasTraceparent: Boolean(traceId),
    toolFailed: result.isError === true,
    roundTrip: roundTripOf(params, result),
  };
}

/** Keeps no state between requests, so any process can answer any of them. */
export async function answerClient(
  secret: string,
  request: Request,
  bytes: AsyncIterable<Uint8Array>,
): Promise<Response> {
  const [test] = await query<{ id: number; supportedVersions: string[] }>(
    pool(),
    `SELECT id, supported_versions AS "supportedVersions" FROM client_test
     WHERE secret = $1 AND expires_at > now() AND cardinality(turns) < $2`,
    [secret, MAX_REQUESTS],
  );
  if (!test)
    throw new Refusal("notFound", `This test is over, or has had its ${MAX_REQUESTS} requests. Open a new one.`);
  const body = await text(limited(bytes, MAX_BODY_BYTES, "request"));
  const [message] = messagesInBody(body).messages;
  if (!message) throw new Refusal("invalid", "The body is no JSON-RPC message.");

  const response = await serveVersions(request, message, {
    name: "erawatch-client-test",
    supportedVersions: test.supportedVersions,
    instructions: INSTRUCTIONS,
    addTools: (server) => addTestTools(server, object(message.params)),
  });
  // That stream stays open, and has no answer to wait for.
  const answer = message.method === "subscriptions/listen" ? "" : await response.clone().text();
  await query(
    pool(),
    "UPDATE client_test SET turns = turns || $2::jsonb WHERE id = $1 AND secret IS NOT NULL AND cardinality(turns) < $3",
    [test.id, JSON.stringify(turnOf(request, body, response.status, answer)), MAX_REQUESTS],
  );
  return response;
}
