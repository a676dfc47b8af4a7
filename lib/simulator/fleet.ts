import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientOptions, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { bearerFor } from "./data-plane";
import { listen } from "./listen";
import { type Habit, PERSONAS } from "./personas";

const AUTO: ClientOptions = { versionNegotiation: { mode: "auto" } };

export const CLIENT_OPTIONS = {
  auto: AUTO,
  behindProxy: AUTO,
  pinned: { versionNegotiation: { mode: { pin: FIRST_MODERN_VERSION } } },
  // It knows one version, so it hangs up on any counter-offer.
  legacy: { supportedProtocolVersions: ["2025-11-25"] },
} satisfies Partial<Record<Habit, ClientOptions>>;

const LIVE_CLIENTS = ["checkout-agent", "helpdesk-bot", "returns-assistant", "catalog-crawler", "analytics-bridge"];

export interface Visitor {
  name: string;
  build: string;
  caller: string;
  options: ClientOptions;
}

export const liveVisitors = (): (Visitor & { habit: Habit })[] =>
  PERSONAS.filter(({ name }) => LIVE_CLIENTS.includes(name)).map(({ name, caller, release }) => {
    const { build, habit } = release(1, 0);
    return { name, build, caller, habit, options: CLIENT_OPTIONS[habit as keyof typeof CLIENT_OPTIONS] };
  });

/** One connection of a real MCP SDK client. Returns the version that it worked on, and throws if it could not. */
export async function visit(url: string, { name, build, caller, options }: Visitor): Promise<string | undefined> {
  const client = new Client({ name, version: build }, options);
  const requestInit = { headers: { authorization: bearerFor(caller, crypto.randomUUID()) } };
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    for (const tool of (await client.listTools()).tools)
      await client.callTool({ name: tool.name, arguments: { query: "umbrella" } });
    return client.getNegotiatedProtocolVersion();
  } finally {
    await client.close();
  }
}

/** A proxy from before 2026, which passes on only the headers that it knew then. */
async function forwardKnownHeaders(request: Request, url: string): Promise<Response> {
  const known = ["accept", "authorization", "content-type", "mcp-protocol-version", "user-agent"];
  const headers = [...request.headers].filter(([name]) => known.includes(name));
  const response = await fetch(url, {
    method: request.method,
    headers,
    body: request.method === "POST" ? await request.text() : undefined,
  });
  return new Response(response.body, {
    status: response.status,
    headers: { "content-type": response.headers.get("content-type") ?? "text/plain" },
  });
}

/** Real clients that connect about every `pause` milliseconds. Returns the way to stop them. */
export async function startFleet(url: string, pause: number): Promise<() => void> {
  const stop = new AbortController();
  const proxy = await listen(0, (request) => forwardKnownHeaders(request, url));
  for (const { habit, ...visitor } of liveVisitors()) {
    void (async () => {
      while (await sleep(pause * (0.5 + Math.random()), true, { signal: stop.signal }).catch(() => false)) {
        // Being turned away is part of the show, and the gateway has logged it.
        await visit(habit === "behindProxy" ? proxy.url : url, visitor).catch(() => {});
      }
    })();
  }
  return () => {
    stop.abort();
    proxy.stop();
  };
}
