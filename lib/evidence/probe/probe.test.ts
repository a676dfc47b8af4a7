import { McpServer as ServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createMcpHandler, legacyStatelessFallback, McpServer } from "@modelcontextprotocol/server";
import { Sha256 } from "@smithy/core/checksum";
import { SignatureV4 } from "@smithy/signature-v4";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/lib/simulator/listen";
import { LEGACY, MODERN, V0618, V1125 } from "@/lib/testing/kit";
import { probe } from "./probe";

const ALL_LEGACY = ["2024-11-05", ...LEGACY];
const DUAL = [...ALL_LEGACY, MODERN];
const calls = [];

function withTool(server) {
  server.registerTool("lookup", {}, () => {
    calls.push("lookup");
    return { content: [] };
  });
  server.registerTool("other", {}, () => ({ content: [] }));
  return server;
}
const factory = () => withTool(new McpServer({ name: "server", version: "1" }));
const dualEra = (options = {}) => createMcpHandler(factory, { legacy: "stateless", ...options }).fetch;

/** SDK 1.x, with sessions. */
function sessionful() {
  const sessions = new Map();
  return async (request) => {
    const known = sessions.get(request.headers.get("mcp-session-id"));
    if (known) return known.handleRequest(request);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await withTool(new ServerV1({ name: "server", version: "1" })).connect(transport);
    return transport.handleRequest(request);
  };
}

async function probed(handler, listed, { auth = { kind: "none" }, badTokens = {}, ...more } = {}) {
  const server = await listen(0, handler);
  onTestFinished(server.stop);
  const credentials = { auth: typeof auth === "function" ? auth(server.url) : auth, badTokens };
  const report = await probe({ url: `${server.url}/mcp`, listed, credentials, ...more });
  const results = report.versions.flatMap(({ version, results }) => results.map((result) => ({ version, ...result })));
  const named = (outcome) =>
    results.filter((each) => each.outcome === outcome).map((each) => `${each.version} ${each.scenario}`);
  return { ...report, results, failed: named("failed"), passed: named("passed") };
}

test.each([
  ["legacy", () => legacyStatelessFallback(factory), ALL_LEGACY],
  ["legacy, SDK 1.x with sessions", sessionful, ALL_LEGACY],
  ["dual-era", dualEra, DUAL],
  ["dual-era, answering with streams", () => dualEra({ responseMode: "sse" }), DUAL],
  ["modern-only", () => dualEra({ legacy: "reject" }), [MODERN]],
])("an official server passes: %s", async (_, handler, listed) => {
  for (const given of [listed, null]) {
    const { failure, results, passed } = await probed(handler(), given);
    expect([failure, results.filter(({ outcome }) => outcome === "failed")]).toEqual([undefined, []]);
    for (const version of DUAL)
      expect(passed).toContain(`${version} ${listed.includes(version) ? "tool-listing" : "refusal"}`);
  }
});

test("a wrong list fails on exactly the versions that differ", async () => {
  const { failed } = await probed(legacyStatelessFallback(factory), [...DUAL.filter((version) => version !== V0618)]);
  expect(failed).toEqual([`${MODERN} discovery`, `${V0618} refusal`]);
});

const rewriting = (pattern, replacement) => async (request) => {
  const response = await dualEra()(request);
  return new Response((await response.text()).replace(pattern, replacement) || null, {
    status: response.status,
    headers: { "content-type": response.headers.get("content-type") ?? "" },
  });
};

async function mendingHeaders(request) {
  const body = await request.text();
  const headers = new Headers(request.headers);
  if (headers.has("mcp-method")) headers.set("mcp-method", JSON.parse(body).method);
  return dualEra()(new Request(request.url, { method: "POST", headers, body }));
}

test.each([
  ["has no ttlMs", rewriting(/"ttlMs":/, '"ttl":'), ["cache-ttl"], "tools/list has no valid ttlMs"],
  ["has a wrong cacheScope", rewriting(/"private"/, '"shared"'), ["cache-scope"], "no valid cacheScope"],
  ["has no resultType", rewriting(/"resultType"/, '"type"'), ["discovery", "tool-listing"], "has no resultType"],
  [
    "uses a wrong error code",
    rewriting(/-32022/, "-32004"),
    ["error-32022"],
    "got HTTP 400 and -32004, not HTTP 400 and -32022",
  ],
  ["accepts a mismatched header", mendingHeaders, ["error-32020"], "contradicts the body got HTTP 200"],
])("a server that %s fails for that reason", async (_, handler, scenarios, reason) => {
  const { failed, results } = await probed(handler, DUAL);
  expect(failed).toEqual(scenarios.map((scenario) => `${MODERN} ${scenario}`));
  expect(results.find(({ outcome }) => outcome === "failed").detail).toContain(reason);
});

test("a tool is called only if it is named as safe", async () => {
  calls.length = 0;
  expect((await probed(dualEra(), DUAL)).passed).not.toContain(`${MODERN} tool-call`);
  expect(calls).toEqual([]);
  const { passed } = await probed(dualEra(), DUAL, { safeTool: { name: "lookup", arguments: {} } });
  expect(passed).toEqual(expect.arrayContaining([`${MODERN} tool-call`, `${V1125} tool-call`]));
  expect(calls).toHaveLength(DUAL.length);
});

/** Quotes the token in its refusal, and forgets to check expiry. */
async function guarded(request) {
  const authorization = request.headers.get("authorization");
  if (request.url.endsWith("/token")) {
    const form = new URLSearchParams(await request.text());
    const isRight = authorization === `Basic ${btoa("id:s%3Acret")}` && form.get("grant_type") === "client_credentials";
    return Response.json(isRight ? { access_token: "good-secret" } : { error: "invalid_client" }, {
      status: isRight ? 200 : 401,
    });
  }
  if (["Bearer good-secret", "Bearer expired-secret"].includes(authorization)) return dualEra()(request);
  return Response.json(
    { error: { code: -32001, message: `No: ${authorization}` } },
    { status: /narrow/.test(authorization) ? 403 : 401 },
  );
}

test("each bad token must be denied, and no secret is in the report", async () => {
  const badTokens = { expired: "expired-secret", underScoped: "narrow-secret", wrongIssuer: "foreign-secret" };
  const report = await probed(guarded, DUAL, { auth: { kind: "bearer", token: "good-secret" }, badTokens });
  expect(report.failed).toEqual(DUAL.toReversed().map((version) => `${version} token-expired`));
  for (const scenario of ["token-missing", "token-under-scoped", "token-wrong-issuer"])
    expect(report.passed).toContain(`${MODERN} ${scenario}`);
  expect(JSON.stringify(report)).not.toContain("-secret");
});

test("it gets a token by client credentials", async () => {
  const auth = (clientSecret) => (url) => ({ kind: "oauth", tokenUrl: `${url}/token`, clientId: "id", clientSecret });
  expect((await probed(guarded, DUAL, { auth: auth("s:cret") })).passed).toContain(`${MODERN} discovery`);
  await expect(probed(guarded, DUAL, { auth: auth("wrong") })).rejects.toThrow(
    "gave no token: HTTP 401, invalid_client",
  );
});

test("its SigV4 signature holds for the request as it arrives", async () => {
  const aws = { accessKeyId: "dummy", secretAccessKey: "dummy" };
  const signer = new SignatureV4({
    service: "bedrock-agentcore",
    region: "eu-west-1",
    credentials: aws,
    sha256: Sha256,
  });
  async function checkingSignature(request) {
    const authorization = request.headers.get("authorization") ?? "";
    const names = /SignedHeaders=([^,]+)/.exec(authorization)?.[1].split(";");
    if (!names) return new Response(null, { status: 403 });
    const headers = Object.fromEntries(names.map((name) => [name, request.headers.get(name)]));
    const signingDate = new Date(headers["x-amz-date"].replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"));
    const again = await signer.sign(
      { method: "POST", path: "/mcp", headers, body: await request.clone().text() },
      { signingDate },
    );
    return again.headers.authorization === authorization ? dualEra()(request) : new Response(null, { status: 403 });
  }
  const { failure, failed, passed } = await probed(checkingSignature, DUAL, {
    auth: { kind: "sigv4", region: "eu-west-1" },
    aws,
  });
  expect([failure, failed]).toEqual([undefined, []]);
  expect(passed).toContain(`${MODERN} token-missing`);
});

test.each([
  [guarded, "needs credentials: HTTP 401"],
  [async () => new Response(null, { status: 302, headers: { location: "/login" } }), "Redirects are not followed"],
  [async () => new Response(null, { status: 429 }), "Try again later"],
  [async () => new Response("<html>", { status: 404 }), "is no MCP endpoint"],
  [async () => Response.error(), "Cannot reach"],
])("an endpoint that cannot be probed is not graded: %#", async (handler, cause) => {
  expect(await probed(handler, DUAL)).toMatchObject({ versions: [], failure: expect.stringContaining(cause) });
});

test("credentials never travel unencrypted", async () => {
  const credentials = { auth: { kind: "bearer", token: "t" }, badTokens: {} };
  await expect(probe({ url: "http://gateway.invalid/mcp", listed: null, credentials })).rejects.toThrow(
    "only over HTTPS",
  );
});
