import { gzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { context, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPLogExporter as JsonLogExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPLogExporter as ProtobufLogExporter } from "@opentelemetry/exporter-logs-otlp-proto";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import protobuf from "protobufjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { POST as logs } from "@/app/v1/logs/route";
import { POST as traces } from "@/app/v1/traces/route";
import { listen } from "@/lib/simulator/listen";
import {
  MODERN,
  newGateway,
  parse,
  play,
  recordsOf,
  START,
  script,
  TESTER,
  V0618,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { echoServer } from "@/lib/testing/mcp-server";
import { ingestToken, post, serveRoutes } from "@/lib/testing/requests";
import { faultOf, roleOf } from "@/lib/traffic/outcome";
import { MAX_OTLP_BYTES } from "../limits";
import { saveSourceSettings } from "../rules";
import { pushSourcesOf } from "./push";

withWorker();

let erawatch;
let authorization;
beforeAll(async () => {
  erawatch = await serveRoutes(traces, logs);
  authorization = `Bearer ${await ingestToken()}`;
});
afterAll(() => erawatch.stop());

const exporterOptions = (signal, gateway, compression?) => ({
  url: `${erawatch.url}/v1/${signal}?wait=true`,
  headers: { authorization, "x-erawatch-gateway": gateway.id },
  timeoutMillis: 50_000,
  compression,
});

describe("spans of the real MCP SDK, through the real exporters", () => {
  let spans;
  let requestsServed = 0;

  beforeAll(async () => {
    const recorded = new InMemorySpanExporter();
    const resource = resourceFromAttributes({ "service.name": "shop" });
    const spanProcessors = [new SimpleSpanProcessor({ exporter: recorded })];
    trace.setGlobalTracerProvider(new TracerProvider({ resource, spanProcessors }));
    context.setGlobalContextManager(new AsyncLocalStorageContextManager());
    propagation.setGlobalPropagator(new W3CTraceContextPropagator());
    const handler = createMcpHandler(() => echoServer({ openTelemetry: true }), { legacy: "stateless" });
    const server = await listen(0, async (request) => {
      if (request.method === "POST") requestsServed++;
      if ((await request.clone().text()).includes("misroute")) request.headers.set("mcp-name", "other");
      return handler.fetch(request);
    });
    for (const [mode, texts] of [
      ["auto", ["hello", "fail", "misroute"]],
      ["legacy", ["hello"]],
    ]) {
      const client = new Client({ name: "app", version: "1" }, { openTelemetry: true, versionNegotiation: { mode } });
      await client.connect(new StreamableHTTPClientTransport(new URL(server.url)));
      for (const text of texts) await client.callTool({ name: "echo", arguments: { text } }).catch(() => {});
      await client.close();
    }
    server.stop();
    spans = recorded.getFinishedSpans();
  });

  const send = async (exporter, batch) =>
    expect(await new Promise((resolve) => exporter.export(batch, resolve))).toEqual({ code: 0 });
  // The client answers -32020 by listing the tools and calling again.
  const expected = () => ({
    requests: requestsServed,
    workingCalls: { [MODERN]: 3, [V1125]: 1 },
    errors: { "-32020": 2 },
  });

  test.each([
    ["JSON", JsonExporter, undefined],
    ["gzipped JSON", JsonExporter, "gzip"],
    ["protobuf", ProtobufExporter, undefined],
    ["gzipped protobuf", ProtobufExporter, "gzip"],
  ])("as %s give one request for a client span and its server span", async (_, Exporter, compression) => {
    const gateway = await newGateway();
    await send(new Exporter(exporterOptions("traces", gateway, compression)), spans);
    expect(spans.length).toBeGreaterThan(requestsServed);
    expect(await gateway.summary()).toMatchObject(expected());
    expect(await pushSourcesOf(gateway.id)).toMatchObject([{ via: "otlp", name: "shop", lastProblem: null }]);
  });

  test("give the same one by one, and in both encodings at once", async () => {
    const gateway = await newGateway();
    for (const span of spans.toReversed()) await send(new JsonExporter(exporterOptions("traces", gateway)), [span]);
    await send(new ProtobufExporter(exporterOptions("traces", gateway)), spans);
    expect(await gateway.summary()).toMatchObject(expected());
  });

  test("have no version once their service is marked untrusted", async () => {
    const gateway = await newGateway();
    await saveSourceSettings(TESTER, gateway.id, { untrustedServices: ["shop"] });
    await send(new ProtobufExporter(exporterOptions("traces", gateway)), spans);
    expect((await gateway.summary()).workingCalls).toEqual({ unknown: 4 });
  });
});

test.each([JsonLogExporter, ProtobufLogExporter])(
  "log records are read from a text body or a parsed one: %#",
  async (Exporter) => {
    const gateway = await newGateway();
    const exporter = new Exporter(exporterOptions("logs", gateway, "gzip"));
    const provider = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter })] });
    const records = recordsOf(play(script("app").discover().call(MODERN), { gateway: gateway.id }), [
      "application",
      "cloudtrail",
    ]);
    for (const [i, record] of records.entries())
      provider.getLogger("test").emit({ body: i % 2 ? JSON.stringify(record) : JSON.parse(JSON.stringify(record)) });
    await provider.shutdown();
    expect(await gateway.summary()).toMatchObject({
      requests: 2,
      workingCalls: { [MODERN]: 1 },
      coverage: { caller: 1 },
    });
  },
);

const keyValues = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
  }));
const spanWith = (attributes, more = {}) => ({
  traceId: "AB".repeat(16),
  spanId: crypto.randomUUID().slice(-12).padEnd(16, "0"),
  kind: 2,
  startTimeUnixNano: `${START}000000`,
  attributes: keyValues({ "mcp.method.name": "tools/call", ...attributes }),
  ...more,
});
const exportOf = (spans, { scope = "library", ...resource } = {}) =>
  JSON.stringify({
    resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans: [{ scope: { name: scope }, spans }] }],
  });
const read = async (...spans) => (await parse(exportOf(spans))).requests;

describe("a span", () => {
  test.each(["rpc.status_code", "rpc.response.status_code", "rpc.jsonrpc.error_code", "error.type"])(
    "has its code in %s",
    async (name) => {
      const requests = await read(spanWith({ [name]: "-32022" }), spanWith({ [name]: -32022 }));
      expect(requests.map(({ facts }) => [faultOf(facts), roleOf(facts)])).toEqual(Array(2).fill(["-32022", "other"]));
    },
  );

  test("joins its client span under old attribute names too, and no sibling", async () => {
    const client = spanWith({ "rpc.jsonrpc.request_id": "1" }, { kind: 3 });
    const under = { parentSpanId: client.spanId.toUpperCase() };
    const server = spanWith({ "mcp.request.id": 1, "mcp.tool.name": "find", "mcp.client.name": "app" }, under);
    expect(await read(client, server)).toMatchObject([{ sender: { name: "app" }, facts: { tool: "find" } }]);
    expect(await read(server, spanWith({ "jsonrpc.request.id": "2" }, under))).toHaveLength(2);
    expect(await read(...[1, 2].map(() => spanWith({}, { ...under, flags: 0x101 })))).toHaveLength(2);
  });

  test("of a client that got no answer is no working call", async () => {
    const failed = (type) => spanWith({ "error.type": type }, { kind: 3, status: { code: 2 } });
    const requests = await read(failed("ECONNREFUSED"), failed("401"), failed("tool_error"));
    expect(requests.map(({ facts }) => [roleOf(facts), faultOf(facts)])).toEqual([
      ["other", undefined],
      ["other", "unauthorised"],
      ["working", undefined],
    ]);
  });

  test("is skipped if it is no request to a gateway", async () => {
    const others = [
      spanWith({ "network.transport": "pipe" }),
      spanWith({ "mcp.method.name": "sampling/createMessage" }),
      spanWith({}, { attributes: [] }),
    ];
    expect((await parse(exportOf(others))).receipt).toMatchObject({ records: 3, skipped: 3 });
  });

  test("of Envoy AI Gateway is never believed about the version", async () => {
    const content = exportOf([spanWith({ "mcp.protocol.version": V0618 }, { kind: 3 })], {
      scope: "envoyproxy/ai-gateway",
      "service.name": "ai-gateway",
    });
    const [{ facts, sender }] = (await parse(content)).requests;
    expect([facts.header, sender.name, roleOf(facts)]).toEqual([undefined, undefined, "working"]);
  });

  test("belongs to the gateway that the header names, else the resource, else its service", async () => {
    const gatewayOf = async (given, resource) =>
      (await parse(exportOf([spanWith({})], resource), given)).receipt.gateways;
    const named = { "service.name": "My Server", "erawatch.gateway": "named" };
    expect([
      await gatewayOf("given", named),
      await gatewayOf(null, named),
      await gatewayOf(null, { "service.name": "My Server" }),
    ]).toEqual([["given"], ["named"], ["My-Server"]]);
  });

  test("cannot reach a prototype through its keys", async () => {
    const polluting = {
      key: "__proto__",
      value: { kvlistValue: { values: keyValues({ "mcp.method.name": "tools/call" }) } },
    };
    expect(await read(spanWith({}, { attributes: [polluting] }))).toEqual([]);
  });
});

describe("the reply", () => {
  const send = (type, body, headers = {}) => post(traces, { authorization, "content-type": type, ...headers }, body);
  const PROTOBUF = "application/x-protobuf";
  const { root } = protobuf.parse(`syntax = "proto3";
    message Status { int32 code = 1; string message = 2; }
    message Partial { int64 rejected_spans = 1; string error_message = 2; }
    message Response { Partial partial_success = 1; }`);
  const decode = async (type, response) =>
    root
      .lookupType(type)
      .decode(new Uint8Array(await response.arrayBuffer()))
      .toJSON();

  test("to an empty export is empty", async () => {
    const [json, binary] = [
      await send("application/json; charset=utf-8", "{}"),
      await send(PROTOBUF, new Uint8Array()),
    ];
    expect([json.status, await json.text(), binary.status, await binary.text()]).toEqual([200, "{}", 200, ""]);
    expect(binary.headers.get("content-type")).toBe(PROTOBUF);
  });

  test("counts what was rejected, and the rest is kept", async () => {
    const gateway = await newGateway();
    const body = exportOf([spanWith({}), spanWith({}, { startTimeUnixNano: "0" })], { "service.name": gateway.id });
    expect(await (await send("application/json", body)).json()).toEqual({
      partialSuccess: { rejectedSpans: "1", errorMessage: "It has no startTimeUnixNano." },
    });
    expect((await gateway.summary()).requests).toBe(1);

    const field = (number, bytes) =>
      protobuf.Writer.create()
        .uint32((number << 3) | 2)
        .bytes(Buffer.from(bytes))
        .finish();
    const span = field(9, [...field(1, "mcp.method.name"), ...field(2, field(1, "ping"))]);
    expect(await decode("Response", await send(PROTOBUF, field(1, field(2, field(2, span)))))).toEqual({
      partialSuccess: { rejectedSpans: "1", errorMessage: expect.stringContaining("traceId") },
    });
  });

  test("to what cannot be taken is a Status in the request's encoding", async () => {
    const garbled = await send(PROTOBUF, Buffer.from([0x0a, 0x7f, 1]));
    expect([garbled.status, await decode("Status", garbled)]).toEqual([
      400,
      { code: 3, message: expect.stringContaining("protobuf") },
    ]);
    const refused = [
      await send("application/json", '{"resourceSpans": 1}'),
      await send("application/json", "{}", { authorization: "Bearer wrong" }),
      await send("application/json", gzipSync(Buffer.alloc(MAX_OTLP_BYTES + 1, " ")), { "content-encoding": "gzip" }),
      await send("application/json", "{}", { "content-encoding": "zstd" }),
      await send("text/plain", "{}"),
    ];
    expect(refused.map(({ status }) => status)).toEqual([400, 401, 413, 415, 415]);
    expect(await refused[1].json()).toEqual({ code: 16, message: expect.any(String) });
  });
});
