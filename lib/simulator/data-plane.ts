import type { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { serveVersions } from "@/lib/evidence/client-test/serve-versions";
import { versionsIn } from "@/lib/gateways/aws/configuration";
import { messagesInBody } from "@/lib/ingest/formats/bodies";
import { usualLogGroup } from "@/lib/ingest/schemas";
import { HEADERLESS_VERSION } from "@/lib/protocol/versions";
import { writeLog } from "./logs";
import { AWS_SOURCES, type Call, RECORDS } from "./records";
import type { State } from "./state";

export const SIMULATED_TOOL = "catalog___search";

/** The simulator's tokens are not secret: they just say who calls. */
export const bearerFor = (caller: string, tokenId: string): string => `Bearer ${caller}:${tokenId}`;

function identityIn(request: Request): Call["identity"] {
  const [, caller, tokenId] = /^Bearer ([^:]+):(.+)$/.exec(request.headers.get("authorization") ?? "") ?? [];
  return caller && tokenId ? { caller, tokenId } : undefined;
}

function addCatalogue(server: McpServer): void {
  server.registerTool(
    SIMULATED_TOOL,
    { description: "Searches a made-up catalogue", inputSchema: z.object({ query: z.string() }) },
    ({ query }) => ({ content: [{ type: "text", text: `Nothing matches ${query}.` }] }),
  );
}

async function answer(request: Request, message: Call["message"], supportedVersions: string[]): Promise<Response> {
  if (identityIn(request))
    return serveVersions(request, message, { name: "simulated-gateway", supportedVersions, addTools: addCatalogue });
  const error = { code: -32001, message: "Invalid Bearer token" };
  return Response.json({ jsonrpc: "2.0", id: message.id ?? null, error }, { status: 401 });
}

/** Serves MCP with the official SDK, and logs each request as AWS's four sources would. */
export async function dataPlane(state: State, request: Request, gateway: string): Promise<Response> {
  const configuration = state.gateways.get(gateway);
  if (!configuration) return new Response("There is no such gateway.", { status: 404 });
  if (request.method !== "POST") return new Response(null, { status: 405 });

  const time = Date.now();
  const message: Call["message"] = await request.json();
  const listed = versionsIn(configuration);
  const response = await answer(request, message, listed.length > 0 ? listed : [HEADERLESS_VERSION]);
  // A stream that stays open is logged without its answer.
  const body = message.method === "subscriptions/listen" ? "" : await response.clone().text();
  const { result, error } = messagesInBody(body).messages.find((each) => "result" in each || "error" in each) ?? {};

  const requestId = crypto.randomUUID();
  const call: Call = {
    gateway,
    requestId,
    traceId: crypto.randomUUID().replaceAll("-", ""),
    time,
    latency: Date.now() - time,
    identity: identityIn(request),
    headers: Object.fromEntries(request.headers),
    message,
    status: response.status,
    answer: result || error ? ({ result, error } as Call["answer"]) : undefined,
  };
  for (const source of AWS_SOURCES)
    for (const record of RECORDS[source](call)) writeLog(state, usualLogGroup(source, gateway), time, record);
  response.headers.set("x-amzn-requestid", requestId);
  return response;
}
