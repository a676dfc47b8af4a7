import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { unsupportedVersion } from "@/lib/protocol/methods";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import { LEGACY, MODERN, newGateway, play, script, V0326, V1125, withWorker } from "@/lib/testing/kit";
import { program } from "@/lib/testing/programs";

withWorker();

test("the templates pass cfn-lint", () => {
  const options = { cwd: import.meta.dirname, encoding: "utf8" };
  expect(execFileSync(program("cfn-lint"), ["agentcore.yaml", "interceptor.yaml"], options).trim()).toBe("");
}, 120_000);

/** Does what Lambda's runtime does: parses each event, calls the handler, and writes its result as JSON. */
const RUNTIME = `
import json, sys, uuid, index
from types import SimpleNamespace
for line in sys.stdin:
    call = json.loads(line)
    custom = call.get("requestId") and SimpleNamespace(custom={"REQUEST_ID": call["requestId"]})
    context = SimpleNamespace(aws_request_id=str(uuid.uuid4()), client_context=custom)
    print("result", json.dumps(index.handler(call["event"], context), separators=(",", ":")))`;

function invoke(calls, gateway = "gateway") {
  const input = calls.map((call) => (typeof call === "string" ? call : JSON.stringify(call))).join("\n");
  const options = {
    cwd: `${import.meta.dirname}/interceptor`,
    env: { GATEWAY_ID: gateway, PATH: process.env.PATH, HOME: process.env.HOME },
    input,
    encoding: "utf8",
  };
  const lines = execFileSync(program("python3"), ["-B", "-c", RUNTIME], options).trim().split("\n");
  return {
    results: lines.filter((line) => line.startsWith("result ")).map((line) => line.slice(7)),
    log: lines.filter((line) => !line.startsWith("result ")).join("\n"),
  };
}

const TOKEN = `header.${Buffer.from('{"sub":"billing"}').toString("base64url")}.signature`;

function eventsOf({ headers, message, status, answer, requestId }, hasId) {
  const gatewayRequest = {
    path: "/mcp",
    httpMethod: "POST",
    headers: { ...headers, Authorization: `Bearer ${TOKEN}` },
    body: message,
  };
  const gatewayResponse = {
    statusCode: status,
    headers: {},
    body: answer && { jsonrpc: "2.0", id: message.id, ...answer },
  };
  return [{ gatewayRequest }, { gatewayRequest, gatewayResponse }].map((mcp) => ({
    event: { interceptorInputVersion: "1.0", mcp },
    requestId: hasId ? requestId : undefined,
  }));
}

const calls = () => {
  const played = play(script("app").discover().call(MODERN).initialize(V1125).call(V1125).call(undefined), {
    at: Date.now(),
  });
  return [
    ...played,
    { ...played[1], requestId: crypto.randomUUID(), status: 400, answer: unsupportedVersion(MODERN, LEGACY) },
  ];
};

test.each([true, false])(
  "the interceptor's log gives versions, clients and errors, and holds no secret (request id: %s)",
  async (hasId) => {
    const [gateway, sent] = [await newGateway(), calls()];
    const events = sent.flatMap((call) => eventsOf(call, hasId));
    const { log } = invoke(events, gateway.id);
    for (const secret of [PRIVATE_TEXT, TOKEN]) {
      expect(JSON.stringify(events)).toContain(secret);
      expect(log).not.toContain(secret);
    }
    expect(await gateway.upload(`START RequestId: 1 Version: $LATEST\n${log}\nEND RequestId: 1\n`)).toMatchObject({
      skipped: 2,
      rejected: 0,
    });
    const expected = {
      requests: sent.length,
      workingCalls: { [MODERN]: 1, [V1125]: 1, [V0326]: 1 },
      errors: { "-32022": 1 },
      clients: [{ name: "app" }],
    };
    expect(await gateway.summary()).toMatchObject({ ...expected, coverage: { headers: 1, caller: 1 } });
    // With the gateway's own logs beside it, nothing counts twice, whether or not the ids join.
    await gateway.send(
      sent.map((call) => ({ ...call, identity: { caller: "billing", tokenId: "t" } })),
      ["cloudtrail"],
    );
    expect((await gateway.summary()).requests).toBe(sent.length);
  },
);

test("the interceptor passes every message on as it came, whatever it is given", () => {
  const bodies = [
    '{"2":1.0,"1":12345678901234567890,"method":"tools/call"}',
    '[{"method":7},null]',
    '"text"',
    "null",
    '{"params":[],"error":{"data":1}}',
  ];
  const requests = ['"headers":{"authorization":5}', '"headers":"none"', '"headers":null'];
  for (const request of requests) {
    const call = (body, response = "") =>
      `{"requestId":"r","event":{"mcp":{"gatewayRequest":{${request},"body":${body}}${response}}}}`;
    const { results } = invoke(
      bodies.flatMap((body) => [
        call(body),
        call("{}", `,"gatewayResponse":{"statusCode":404,"body":${body}}`),
        call("{}", `,"gatewayResponse":{"isStreamingResponse":true,"body":${body}}`),
      ]),
    );
    expect(results).toEqual(
      bodies
        .flatMap((body) => [
          `"transformedGatewayRequest":{"body":${body}}`,
          `"transformedGatewayResponse":{"statusCode":404,"body":${body}}`,
          `"transformedGatewayResponse":{"body":${body}}`,
        ])
        .map((passed) => `{"interceptorOutputVersion":"1.0","mcp":{${passed}}}`),
    );
  }
});
