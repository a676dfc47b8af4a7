import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { unsupportedVersion } from "@/lib/protocol/methods";
import { gatewayArn, RECORDS } from "@/lib/simulator/records";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import {
  jsonLines,
  LEGACY,
  MODERN,
  parse,
  play,
  recordsOf,
  START,
  script,
  V0326,
  V0618,
  V1125,
} from "@/lib/testing/kit";
import { faultOf, roleOf, versionOf } from "@/lib/traffic/outcome";
import { time } from "./time";

const only = async (...records) => (await parse(jsonLines(records.flat()))).requests[0];
const logLine = (body) => ({
  resource_arn: gatewayArn("gw"),
  event_timestamp: START,
  request_id: "r",
  body: { isError: false, id: "1", ...body },
});
const exchange = (request, response?) => ({
  time: "2027-01-01T00:00:00Z",
  requestId: "r",
  request: { method: "POST", ...request },
  response,
});
const [modernCall] = play(script("app", "2.0").call(MODERN));

describe("application logs", () => {
  test("give a modern call its version, client and tool", async () => {
    expect(await only(RECORDS.application(modernCall))).toMatchObject({
      gateway: "test-gateway",
      time: modernCall.time,
      traceId: modernCall.traceId,
      sender: { name: "app", build: "2.0" },
      facts: { method: "tools/call", tool: "catalog___search", metaVersion: MODERN, completed: true },
    });
  });

  test("in the old wording show a working legacy call", async () => {
    const { facts } = await only(
      logLine({
        log: "Started processing request with requestId: 1",
        requestBody: "{id=1, jsonrpc=2.0, method=tools/list, params={}}",
      }),
      logLine({ log: "Successfully processed request with requestId: 1" }),
    );
    expect([roleOf(facts), versionOf(facts)]).toEqual(["working", { version: "2025-era", basis: "era" }]);
  });

  test("show what a handshake asked for and was answered, and its features", async () => {
    const capabilities = { roots: {}, tasks: {}, extensions: { "io.modelcontextprotocol/ui": {} } };
    const [call] = play(script("Editor (via mcp-remote 0.18.3)", "3", { capabilities }).initialize(V1125, V0618));
    expect(await only(RECORDS.application(call))).toMatchObject({
      sender: {
        name: "Editor",
        wrapper: "mcp-remote 0.18.3",
        features: ["extension:io.modelcontextprotocol/ui", "roots", "tasks-2025"],
      },
      facts: { asked: V1125, answered: V0618 },
    });
  });

  test.each([
    ["Unsupported MCP protocol version: 2025-03-26", "otherVersionRefusals"],
    ["Unsupported protocol version: 2025-03-26", "otherVersionRefusals"],
    ["Missing Bearer token", "unauthorised"],
    ["Tool Execution Denied: Tool call not allowed due to policy enforcement [x]", "unauthorised"],
    ["Something else went wrong", undefined],
  ])("read %s as %s", async (log, fault) => {
    expect(faultOf((await only(logLine({ isError: true, log }))).facts)).toBe(fault);
  });

  test("let success override a policy denial that is only logged, and take the caller from it", async () => {
    const policy = { principal: { entityId: "arn:aws:sts::123456789012:assumed-role/Etl/run-7" } };
    const { facts, sender } = await only(
      logLine({ log: "Received request for tools/call method" }),
      logLine({ isError: true, log: "Policy evaluation denied request", policy }),
      logLine({ log: "Successfully processed request" }),
    );
    expect([roleOf(facts), faultOf(facts), sender.caller]).toEqual([
      "working",
      undefined,
      "arn:aws:sts::123456789012:assumed-role/Etl",
    ]);
  });

  test("count a failed tool as a working call, whatever its target says of versions", async () => {
    const { facts } = await only(
      logLine({ isError: true, log: "An error occurred while executing tool: a___b from target T" }),
      logLine({ isError: true, log: "Unsupported protocol version: 2025-06-18" }),
    );
    expect([roleOf(facts), faultOf(facts)]).toEqual(["working", undefined]);
  });
});

describe("spans", () => {
  const [span] = RECORDS.spans(play(script("app").discover().refusedWith(-32022, "no"))[0]);

  test("give the code, as a number or a string, nested or flattened", async () => {
    const { attributes, ...top } = span;
    const flattened = {
      ...top,
      ...Object.fromEntries(Object.entries(attributes).map(([key, value]) => [`attributes.${key}`, String(value)])),
    };
    for (const record of [span, flattened])
      expect((await only(record)).facts).toMatchObject({ method: "server/discover", status: 400, code: -32022 });
  });

  test("are skipped if they are inner or another service's", async () => {
    const names = [
      "AgentCore.Gateway.InvokeTool.a___b",
      "AgentCore.Policy.AuthorizeAction",
      "AgentCore.Gateway.TargetInvocation",
      "GET /orders",
    ];
    expect((await parse(jsonLines(names.map((name) => ({ ...span, name }))))).receipt).toMatchObject({
      skipped: 4,
      accepted: 0,
    });
  });

  test("take the caller from InboundAuth, and not its status", async () => {
    const attributes = { ...span.attributes, "jwt.sub": "someone", "http.response.status_code": 599 };
    expect(await only(span, { ...span, name: "AgentCore.Gateway.InboundAuth", attributes })).toMatchObject({
      sender: { caller: "someone" },
      facts: { status: 400 },
    });
  });
});

describe("CloudTrail", () => {
  test("shows what a refusal was about", async () => {
    const [call] = play(
      script("app")
        .listTools(undefined)
        .refused(400, unsupportedVersion(V0326, [V1125])),
    );
    expect((await only(RECORDS.cloudtrail(call))).facts).toMatchObject({
      code: -32600,
      complaint: "version",
      refusedVersion: V0326,
      supported: [V1125],
    });
  });

  test("names an IAM caller by its role", async () => {
    const userIdentity = { type: "AssumedRole", arn: "arn:aws:sts::123456789012:assumed-role/Batch/i-0abc" };
    const { sender } = await only({
      ...RECORDS.cloudtrail(modernCall)[0],
      userIdentity,
      additionalEventData: undefined,
    });
    expect([sender.caller, sender.token]).toEqual(["arn:aws:sts::123456789012:assumed-role/Batch", undefined]);
  });

  test("skips other events", async () => {
    expect(
      (await parse(jsonLines([{ eventSource: "s3.amazonaws.com", eventName: "GetObject" }]))).receipt.skipped,
    ).toBe(1);
  });
});

describe("WAF", () => {
  const withHeaders = (...pairs) => {
    const [record] = RECORDS.waf(modernCall);
    return {
      ...record,
      httpRequest: { ...record.httpRequest, headers: pairs.map(([name, value]) => ({ name, value })) },
    };
  };

  test.each([
    [[["MCP-Protocol-Version", V1125]], V1125],
    [
      [
        ["mcp-protocol-version", V1125],
        ["Mcp-Protocol-Version", V1125],
      ],
      `${V1125}, ${V1125}`,
    ],
    [[], ""],
    [[["mcp-protocol-version", "REDACTED"]], undefined],
  ])("reads %j as the header %j", async (pairs, header) => {
    expect((await only(withHeaders(...pairs))).facts.header).toBe(header);
  });

  test("skips what is not for an MCP endpoint", async () => {
    const record = withHeaders(["Host", "shop.example.com"]);
    expect(
      (await parse(jsonLines([{ ...record, httpRequest: { ...record.httpRequest, uri: "/cart" } }]))).receipt.skipped,
    ).toBe(1);
  });
});

describe("exchanges", () => {
  test("read an answer from an event stream, and notice one that is cut", async () => {
    const request = { body: '{"id":1,"method":"tools/call","params":{"name":"t"}}' };
    const progress = 'event: message\ndata: {"method":"notifications/progress"}\n\n';
    expect(
      (await only(exchange(request, { status: 200, body: `${progress}data: {"id":1,"result":{}}\n\n` }))).facts
        .answerSeen,
    ).toBe(true);
    expect((await only(exchange(request, { status: 200, body: progress }))).facts.answerSeen).toBeUndefined();
  });

  test("notice the HTTP+SSE transport", async () => {
    expect(
      (await only(exchange({ method: "GET" }, { status: 200, body: "event: endpoint\ndata: /messages\n\n" }))).sender
        .features,
    ).toEqual(["http-sse"]);
  });

  test("never assume a version for a handshake", async () => {
    const { facts } = await only(exchange({ headers: {}, body: '{"id":0,"method":"initialize"}' }));
    expect(versionOf(facts).basis).toBe("era");
  });

  test("without an id stay apart when they are identical, and get the same ids each time", async () => {
    const file = jsonLines([1, 2, 3].map(() => ({ ...exchange({}), requestId: undefined })));
    const [first, second] = [await parse(file), await parse(file)];
    expect(first.requests).toHaveLength(3);
    expect(second.requests).toEqual(first.requests);
  });
});

test.each([
  "2027-01-02T03:04:05Z",
  "2027-01-02 03:04:05.000",
  "2027-01-02T05:04:05+02:00",
  "2027-01-02T05:04:05+02",
  "2027-01-01T23:34:05-0330",
  "2027-01-02T03:04:05.000999999Z",
  "2027-01-02 03:04:05 UTC",
  1798859045,
  "1798859045000",
  1798859045e9,
])("reads the time %s", (value) => expect(time(value, "time")).toBe(Date.UTC(2027, 0, 2, 3, 4, 5)));

test("reads every time that ISO 8601 writes as Date does", async () => {
  const moments = fc.date({ min: new Date("2000-01-01"), max: new Date("2099-12-31"), noInvalidDate: true });
  await fc.assert(
    fc.asyncProperty(moments, (date) => time(date.toISOString(), "time") === date.getTime()),
    { numRuns: 5000 },
  );
});

test.each(["01/02/2027 03:04", "2027-02-30T00:00:00Z", "2027-01-02T25:00:00Z", "", 0, {}])(
  "refuses to guess at the time %j",
  (value) => {
    expect(() => time(value, "time")).toThrow();
  },
);

test("nothing private comes out of any source, nor out of a rejected line", async () => {
  const calls = play(
    script("app")
      .discover()
      .refused(400, unsupportedVersion(MODERN, LEGACY))
      .initialize(V1125)
      .call(V1125)
      .call(MODERN)
      .refusedWith(-32020, `bad ${PRIVATE_TEXT}`),
  );
  const parsed = await parse(
    `${jsonLines(recordsOf(calls))}{"cut":"${PRIVATE_TEXT}\n${PRIVATE_TEXT}\n{"${PRIVATE_TEXT}":1}\n`,
  );
  expect(parsed.receipt.rejected).toBe(3);
  expect(JSON.stringify(parsed)).not.toContain(PRIVATE_TEXT);
});
