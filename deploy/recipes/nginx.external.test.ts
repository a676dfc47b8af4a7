import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import getPort from "get-port";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "@/lib/simulator/listen";
import { MODERN, newGateway, parse, V0326, V0618, V1125, withWorker } from "@/lib/testing/kit";
import { echoServer } from "@/lib/testing/mcp-server";
import { program } from "@/lib/testing/programs";

withWorker();

const SECRET = "an argument that must stay private";

/** nginx with the recipe as it ships, in front of a real MCP server. `stop` returns the log. */
async function startProxy() {
  const backend = await listen(0, createMcpHandler(() => echoServer(), { legacy: "stateless" }).fetch);
  const [folder, port] = [mkdtempSync(join(tmpdir(), "erawatch-nginx-")), await getPort({ host: "127.0.0.1" })];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       ${temporary.join(" ")} access_log off;
       include "${import.meta.dirname}/nginx.conf";
       server {
         listen 127.0.0.1:${port};
         location = / { return 204; }
         location /mcp {
           client_body_buffer_size 1m;
           access_log mcp.json erawatch;
           proxy_pass ${backend.url};
           proxy_buffering off;
         }
       }
     }`,
  );
  const nginx = spawn(program("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
    backend.stop();
    rmSync(folder, { recursive: true });
  });
  await vi.waitFor(() => fetch(`http://127.0.0.1:${port}/`), { timeout: 20_000 });
  async function stop() {
    nginx.kill("SIGQUIT");
    await exited;
    return readFileSync(join(folder, "mcp.json"), "utf8");
  }
  return { url: new URL(`http://127.0.0.1:${port}/mcp`), stop };
}

const as = (caller) => ({ requestInit: { headers: { authorization: `Basic ${btoa(`${caller}:password`)}` } } });

async function work(client, transport, calls) {
  await client.connect(transport);
  await client.listTools();
  for (let call = 1; call < calls; call++) await client.callTool({ name: "echo", arguments: { text: SECRET } });
  if (client.getProtocolEra?.() !== "modern") await client.ping();
  await client.close();
}

test("real clients behind nginx give the right adoption, by client", async () => {
  const { url, stop } = await startProxy();
  const info = (name) => ({ name, version: "1.2.3" });
  const v2 = (name, options, calls, more = {}) =>
    work(new Client(info(name), options), new StreamableHTTPClientTransport(url, { ...as(name), ...more }), calls);
  function withoutVersion(input, init) {
    const headers = new Headers(init.headers);
    headers.delete("mcp-protocol-version");
    return fetch(input, { ...init, headers });
  }
  await v2("auto", { versionNegotiation: { mode: "auto" } }, 7);
  await v2("pinned", { versionNegotiation: { mode: { pin: MODERN } } }, 5);
  await v2("older", { supportedProtocolVersions: [V0618] }, 3);
  await v2("headerless", {}, 2, { fetch: withoutVersion });
  await work(new ClientV1(info("v1")), new TransportV1(url, as("v1")), 4);
  const log = await stop();
  expect(log).not.toContain(SECRET);

  const gateway = await newGateway();
  expect(await gateway.upload(log)).toMatchObject({ rejected: 0, skipped: 0 });
  const { workingCalls, clients } = await gateway.summary();
  expect(workingCalls).toEqual({ [MODERN]: 12, [V1125]: 4, [V0618]: 3, [V0326]: 2 });
  expect(Object.fromEntries(clients.map(({ name, workingCalls }) => [name, workingCalls]))).toEqual({
    auto: { [MODERN]: 7 },
    pinned: { [MODERN]: 5 },
    v1: { [V1125]: 4 },
    older: { [V0618]: 3 },
    headerless: { [V0326]: 2 },
  });
});

test("a 400 gets no error code, and arguments cannot pass for the method", async () => {
  const { url, stop } = await startProxy();
  const send = (version, body) =>
    fetch(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": version,
      },
      body: JSON.stringify(body, null, 1),
    }).then((response) => response.text());
  const imitation = { text: '"}}, "method": "ping", \\', method: "initialize", more: [{ method: "ping" }] };
  await send(V1125, {
    params: { name: "echo", arguments: imitation },
    id: "method",
    jsonrpc: "2.0",
    method: "tools/call",
  });
  await send(V1125, {
    params: { name: "echo", arguments: { text: "x\n".repeat(100_000) } },
    id: 1,
    jsonrpc: "2.0",
    method: "tools/call",
  });
  await send("2031-01-01", { jsonrpc: "2.0", id: 1, method: "tools/list" });
  const log = await stop();

  expect((await parse(log)).requests.map(({ facts }) => [facts.method, facts.status])).toEqual([
    ["tools/call", 200],
    ["tools/call", 200],
    ["tools/list", 400],
  ]);
  const gateway = await newGateway();
  await gateway.upload(log);
  const { errors, coverage } = await gateway.summary();
  expect([errors["-32022"] ?? 0, coverage.outcome, coverage.headers]).toEqual([0, 0, 1]);
});
