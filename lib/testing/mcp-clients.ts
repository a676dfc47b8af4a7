import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const SDK_MODES = {
  default: {},
  auto: { versionNegotiation: { mode: "auto" } },
  pinned: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
};

/** Does what a client test asks for with a real SDK: 1.x for the mode "v1", else 2.x. Returns whether all of it worked. */
export async function takeClientTest(url, mode, { name, build = "1.2.3", capabilities = {}, fetch = undefined }) {
  const info = { name, version: build };
  const client =
    mode === "v1" ? new ClientV1(info, { capabilities }) : new Client(info, { ...SDK_MODES[mode], capabilities });
  if (mode !== "v1" && capabilities.elicitation)
    client.setRequestHandler("elicitation/create", async () => ({ action: "accept", content: { confirmed: true } }));
  try {
    await client.connect(new (mode === "v1" ? TransportV1 : StreamableHTTPClientTransport)(new URL(url), { fetch }));
    for (const tool of (await client.listTools()).tools) await client.callTool({ name: tool.name, arguments: {} });
    return true;
  } catch {
    return false;
  } finally {
    await client.close();
  }
}
