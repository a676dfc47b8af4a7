import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { type Json, object } from "@/lib/ingest/formats/values";
import { INITIALIZE, META, unsupportedVersion } from "@/lib/protocol/methods";
import { HEADERLESS_VERSION, isModern } from "@/lib/protocol/versions";

export interface Endpoint {
  name: string;
  supportedVersions: string[];
  instructions?: string;
  addTools(server: McpServer): void;
}

/** As AgentCore does, it picks the version for each request from the header, and takes none to mean 2025-03-26. */
function refusedVersion(request: Request, { method, params }: Json, supported: string[]): string | undefined {
  if (method === INITIALIZE) return supported.every(isModern) ? String(object(params).protocolVersion) : undefined;
  const named = object(object(params)._meta)[META.version];
  const version =
    request.headers.get("mcp-protocol-version") ?? (typeof named === "string" ? named : HEADERLESS_VERSION);
  return supported.includes(version) ? undefined : version;
}

/** Answers one request with the official SDK, under a version list. */
export async function serveVersions(request: Request, message: unknown, endpoint: Endpoint): Promise<Response> {
  const { name, supportedVersions, instructions, addTools } = endpoint;
  const refused = refusedVersion(request, object(message), supportedVersions);
  if (refused !== undefined) {
    const answer = {
      jsonrpc: "2.0",
      id: object(message).id ?? null,
      ...unsupportedVersion(refused, supportedVersions),
    };
    return Response.json(answer, { status: 400 });
  }
  function newServer(): McpServer {
    // The first legacy version is the one that a handshake is offered.
    const options = { supportedProtocolVersions: supportedVersions.toReversed(), instructions };
    const server = new McpServer(
      { name, version: "1.0.0" },
      { ...options, capabilities: { tools: { listChanged: false } } },
    );
    addTools(server);
    return server;
  }
  return createMcpHandler(newServer, { legacy: "stateless" }).fetch(request, { parsedBody: message });
}
