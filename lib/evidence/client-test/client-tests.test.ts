import { afterAll, beforeAll, expect, test } from "vitest";
import { POST } from "@/app/api/v1/client-tests/mcp/[secret]/route";
import { prisma } from "@/lib/base/prisma";
import { listen } from "@/lib/simulator/listen";
import { LEGACY, MODERN, newGateway, TESTER, uniqueName, V0326, V0618, V1125, withWorker } from "@/lib/testing/kit";
import { takeClientTest } from "@/lib/testing/mcp-clients";
import { statusOf } from "../status";
import { finishTest, openTest, readClientTest } from "./client-tests";

withWorker();

const DUAL = [...LEGACY, MODERN];
let server;
let gateway;
beforeAll(async () => {
  gateway = await newGateway();
  server = await listen(0, async (request) =>
    request.method === "POST"
      ? POST(request, { params: Promise.resolve({ secret: request.url.split("/").at(-1) }) })
      : new Response(null, { status: 405 }),
  );
});
afterAll(() => server.stop());

async function tested(mode, supportedVersions, { failure = undefined, ...more } = {}) {
  const { id, path } = await openTest(TESTER, gateway.id, { supportedVersions, minutes: 5 });
  const worked = await takeClientTest(server.url + path, mode, { name: uniqueName(mode), ...more });
  const { clients, runs, requests } = await finishTest(TESTER, id, { failure });
  const statuses = Object.fromEntries(
    runs.map(({ version, results }) => [version, statusOf(results, "client", version)]),
  );
  const outcomesOn = (version) =>
    Object.fromEntries(
      runs.find((run) => run.version === version).results.map((each) => [each.scenario, each.outcome]),
    );
  return { ...clients[0], worked, statuses, outcomesOn, requests, runs };
}

test.each([
  ["v1", LEGACY, { [V1125]: "passed" }, "Negotiated 2025-11-25."],
  ["v1", DUAL, { [V1125]: "passed", [MODERN]: "untested" }, "Negotiated 2025-11-25."],
  ["v1", [MODERN], { [MODERN]: "failed" }, "Asked for 2025-11-25, and has not connected."],
  ["v1", [V0618], { [V0618]: "passed" }, "Asked for 2025-11-25, and took the offer of 2025-06-18."],
  ["v1", [V0326], { [V0326]: "passed" }, "Asked for 2025-11-25, and took the offer of 2025-03-26."],
  ["default", LEGACY, { [V1125]: "passed" }, "Negotiated 2025-11-25."],
  ["default", DUAL, { [V1125]: "passed", [MODERN]: "untested" }, "Negotiated 2025-11-25."],
  ["default", [MODERN], { [MODERN]: "failed" }, "Asked for 2025-11-25, and has not connected."],
  ["auto", LEGACY, { [V1125]: "passed" }, "Asked for 2026-07-28, and fell back to 2025-11-25."],
  ["auto", DUAL, { [MODERN]: "passed" }, "Negotiated 2026-07-28."],
  ["auto", [MODERN], { [MODERN]: "passed" }, "Negotiated 2026-07-28."],
  ["pinned", [V0618, V1125], { [V0618]: "failed", [V1125]: "failed" }, "Asked for 2026-07-28, and has not connected."],
  ["pinned", DUAL, { [MODERN]: "passed" }, "Negotiated 2026-07-28."],
  ["pinned", [MODERN], { [MODERN]: "passed" }, "Negotiated 2026-07-28."],
])("the SDK in mode %s against %j", async (mode, list, statuses, summary) => {
  const result = await tested(mode, list);
  expect([result.statuses, result.summary]).toEqual([statuses, summary]);
  expect(result.worked).toBe(Object.values(statuses).includes("passed"));
});

test("a fallback, round trips, and what the client declares are graded", async () => {
  expect((await tested("auto", LEGACY)).outcomesOn(V1125)).toMatchObject({ fallback: "passed" });
  expect((await tested("auto", DUAL)).outcomesOn(MODERN)).toEqual({
    discovery: "passed",
    "tool-listing": "passed",
    "tool-call": "passed",
    "version-header": "passed",
    "request-meta": "passed",
    "input-required": "passed",
  });
  const capabilities = { elicitation: { form: {} }, roots: {}, extensions: { "io.modelcontextprotocol/ui": {} } };
  const rich = await tested("auto", DUAL, { capabilities });
  expect(rich).toMatchObject({ extensions: ["io.modelcontextprotocol/ui"], deprecated: ["Roots"] });
  expect(rich.outcomesOn(MODERN)).toMatchObject({
    "input-required": "passed",
    elicitation: "passed",
    "apps-fallback": "passed",
  });
});

const dropping = (header) => (url, init) => {
  const headers = new Headers(init.headers);
  headers.delete(header);
  return fetch(url, { ...init, headers });
};

test("a client whose headers are dropped fails, although it works", async () => {
  const downgraded = await tested("auto", DUAL, { fetch: dropping("mcp-method") });
  expect(downgraded).toMatchObject({ worked: true, statuses: { [MODERN]: "failed", [V1125]: "passed" } });
  expect(downgraded.outcomesOn(MODERN)).toEqual({ discovery: "failed", "version-header": "failed" });
  const headerless = await tested("v1", LEGACY, { fetch: dropping("mcp-protocol-version") });
  expect([headerless.worked, headerless.statuses]).toEqual([true, { [V1125]: "failed" }]);
});

test("a client that crashes afterwards has not passed", async () => {
  expect((await tested("auto", DUAL, { failure: "It ended with status 1." })).statuses).toEqual({ [MODERN]: "failed" });
});

test("the address is shown to its opener alone, keeps no arguments, and ends with the test", async () => {
  const { id, path } = await openTest(TESTER, gateway.id, { supportedVersions: LEGACY, minutes: 5 });
  const call = async (address, text = "private words") => {
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "echo", arguments: { text } },
    });
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    return (await fetch(server.url + address, { method: "POST", headers, body })).status;
  };
  expect([await call(path), await call(`${path}x`), await call(path, "x".repeat(300_000))]).toEqual([200, 404, 413]);
  expect((await readClientTest({ id: "other", name: "Other" }, id)).path).toBeNull();
  expect(JSON.stringify(await prisma().clientTest.findUnique({ where: { id } }))).not.toContain("private words");
  await prisma().clientTest.update({ where: { id }, data: { expiresAt: new Date(0) } });
  expect(await call(path)).toBe(404);
  expect((await finishTest(TESTER, id, {})).runs).toEqual([]);
});
