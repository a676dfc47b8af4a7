import { describe, expect, test } from "vitest";
import { iso } from "@/lib/base/time";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import {
  jsonLines,
  MODERN,
  newGateway,
  parse,
  START,
  TESTER,
  V0326,
  V0618,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { faultOf, roleOf, versionOf } from "@/lib/traffic/outcome";
import { shows } from "@/lib/traffic/source-kinds";
import { saveSourceSettings, trial } from "../../rules";

withWorker();

const only = async (content) => (await parse(typeof content === "string" ? content : jsonLines([content]))).requests[0];
const judged = async (content) => {
  const { facts } = await only(content);
  return [roleOf(facts), versionOf(facts).version];
};

describe("Envoy's recipe", () => {
  const line = (more) => ({
    time: iso(START),
    status: 200,
    http_method: "POST",
    path: "/mcp",
    mcp_protocol_version: null,
    duration_ms: 12,
    ...more,
  });

  test.each([
    ["a call whose method is not logged", { mcp_protocol_version: V1125 }, ["working", V1125]],
    ["a notification", { mcp_protocol_version: V1125, status: 202 }, ["other", V1125]],
    ["a call without the header", { rpc_method: "tools/call" }, ["working", V0326]],
    ["a call with a session and no header", { mcp_session_id: "s", mcp_protocol_version: "-" }, ["working", V0326]],
    ["a handshake, by its method", { rpc_method: "initialize", asked_version: V0618 }, ["other", V0618]],
    ["a handshake, by the session that it is issued", { issued_session_id: "s" }, ["other", "unknown"]],
    ["what may be either", {}, ["working", "unknown"]],
    ["a post of the HTTP+SSE transport", { path: "/messages?sessionId=1", status: 202 }, ["working", "unknown"]],
    ["a stream", { http_method: "GET", mcp_protocol_version: V1125 }, ["other", V1125]],
  ])("%s", async (_, more, expected) => {
    expect(await judged(line(more))).toEqual(expected);
  });

  test("a bare 400 has no code, and says that it could not see one", async () => {
    const { facts } = await only(line({ status: "400", mcp_protocol_version: MODERN, mcp_method: "tools/call" }));
    expect([faultOf(facts), shows(facts.sources, "outcome"), shows(facts.sources, "headers")]).toEqual([
      undefined,
      false,
      true,
    ]);
  });

  test("an encoded tool name is decoded", async () => {
    const name = `=?base64?${Buffer.from("café").toString("base64")}?=`;
    expect((await only(line({ mcp_method: "tools/call", mcp_name: name }))).facts.tool).toBe("café");
  });

  test("other traffic is skipped, and so are Envoy AI Gateway's own calls", async () => {
    const others = [line({ path: "/orders" }), line({ mcp_backend: "search", mcp_protocol_version: V0618 })];
    expect((await parse(jsonLines(others))).receipt).toMatchObject({ records: 2, skipped: 2 });
  });
});

test.each(["mcp_method", "mcp.method.name"])(
  "Envoy AI Gateway's default log, with %s, shows calls of no known version or client",
  async (key) => {
    const line = {
      start_time: iso(START),
      method: "POST",
      response_code: 200,
      mcp_backend: "search",
      "user-agent": "Go-http-client/1.1",
    };
    expect(await judged({ ...line, [key]: "tools/call" })).toEqual(["working", "unknown"]);
    expect((await only({ ...line, [key]: "tools/call" })).sender).toEqual({});
    expect(await only({ ...line, [key]: null })).toBeUndefined();
  },
);

describe("agentgateway", () => {
  const text = (fields) =>
    `${iso(START).replace("Z", "123Z")}\tinfo\trequest gateway=a/b src.addr=[::1]:5 http.method=POST http.path=/tools?a=b protocol=mcp ${fields} duration=4ms`;

  test("its text gives the same as its JSON, also pasted, with added JSON and among other lines", async () => {
    const fields = {
      "http.status": 200,
      "mcp.method.name": "tools/call",
      "gen_ai.tool.name": "find",
      "jwt.sub": "billing",
      "span.id": "1f",
      mcp_protocol_version: V1125,
    };
    const json = {
      level: "info",
      time: iso(START),
      scope: "request",
      "http.method": "POST",
      protocol: "mcp",
      duration: "4ms",
      ...fields,
    };
    const line = text(
      `added={"a": "b http.status=500", "c": [1, 2]} ${Object.entries(fields)
        .map((pair) => pair.join("="))
        .join(" ")}`,
    );
    const expected = await only(json);
    expect(expected).toMatchObject({
      durationMs: 4,
      sender: { caller: "billing" },
      facts: { tool: "find", status: 200, header: V1125 },
    });
    const pasted = `${iso(START)}  info  state_manager  loaded {config}\n[pod/gw-1] ${line.replaceAll("\t", "    ")}\r\n`;
    expect(await parse(pasted)).toMatchObject({
      receipt: { accepted: 1, skipped: 1, rejected: 0 },
      requests: [expected],
    });
  });

  test("without the recipe, a missing version is unknown and never assumed", async () => {
    expect(await judged(text("http.status=200 mcp.method=tools/list"))).toEqual(["working", "unknown"]);
  });

  test.each([
    ["unsupported MCP protocol version: 2031-01-01", "-32022", "2031-01-01"],
    ["Mcp-Method header/body mismatch", "-32020", "unknown"],
    ["invalid MCP protocol version header", undefined, "unknown"],
  ])("its refusal %j has the code %s", async (error, fault, version) => {
    const { facts } = await only(text(`http.status=400 error="mcp: ${error}"`));
    expect([faultOf(facts), versionOf(facts).version]).toEqual([fault, version]);
  });
});

test("Kong's log gives headers, consumer and payloads, of which nothing private is kept", async () => {
  const call = { method: "tools/call", params: { name: "find", arguments: { key: PRIVATE_TEXT } } };
  const payload = {
    request: JSON.stringify(call),
    response: JSON.stringify({ error: { code: -32602, message: PRIVATE_TEXT } }),
  };
  const line = {
    started_at: START + 1,
    request: { id: "r", method: "POST", uri: "/tools", headers: { "user-agent": "node", authorization: PRIVATE_TEXT } },
    response: { status: 200 },
    latencies: { request: 9 },
    consumer: { username: "billing" },
  };
  const request = await only({ ...line, ai: { mcp: { rpc: [{ method: "tools/call", payload }] } } });
  expect(request).toMatchObject({
    requestId: "r",
    sender: { caller: "billing" },
    facts: { tool: "find", header: "", code: -32602 },
  });
  expect(JSON.stringify(request)).not.toContain(PRIVATE_TEXT);
  expect(await only(line)).toBeUndefined();
});

describe("a saved mapping", () => {
  const mapping = {
    time: "at",
    status: "reply.status",
    version: "request.headers.mcp-protocol-version",
    method: "rpc.name",
    durationSeconds: "took",
  };
  const at = new Date(START).toUTCString().replace(/^\w+, (\d+) (\w+) (\d+) (\S+) GMT/, "$1/$2/$3:$4 -0100");
  const line = (headers) => ({
    at,
    took: 0.25,
    message: "handled",
    "rpc.name": "tools/call",
    request: { headers },
    reply: { status: "200" },
  });
  const log = jsonLines([
    line({ "Mcp-Protocol-Version": [MODERN] }),
    line({ "Mcp-Protocol-Version": [MODERN] }),
    line({ Accept: ["*/*"] }),
  ]);

  test("makes any JSON log readable, for its gateway alone, until it is removed", async () => {
    const [gateway, other] = [await newGateway(), await newGateway()];
    await saveSourceSettings(TESTER, gateway.id, { mapping });
    await gateway.upload(log);
    expect(await gateway.upload(log)).toMatchObject({ accepted: 3, first: iso(START + 3_600_000) });
    expect((await gateway.summary()).workingCalls).toEqual({ [MODERN]: 2, [V0326]: 1 });
    await expect(other.upload(log)).rejects.toThrow(/field mapping/);
    await saveSourceSettings(TESTER, gateway.id, { mapping: null });
    await expect(gateway.upload(log)).rejects.toThrow(/field mapping/);
  });

  test("with a mistyped version field invents no legacy traffic", async () => {
    for (const version of [
      "request.headers.mcp-version",
      "request.header.mcp-protocol-version",
      "mcp-protocol-version",
    ]) {
      const { requests } = await trial("gateway", { mapping: { ...mapping, version }, lines: log });
      expect(requests.map((request) => request.version)).toEqual(Array(3).fill("unknown"));
    }
  });
});
