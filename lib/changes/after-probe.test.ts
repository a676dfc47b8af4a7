import { afterEach, expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { matrixOf } from "@/lib/evidence/matrix";
import { probeFromServer } from "@/lib/evidence/probe/from-server";
import { configureEvidence } from "@/lib/evidence/settings";
import { usualLogGroup } from "@/lib/ingest/schemas";
import { bearerFor } from "@/lib/simulator/data-plane";
import { LEGACY, MODERN, TESTER } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { tend } from "./tend";

const world = withSimulator();
afterEach(() => delete process.env.ERAWATCH_PROBE_CREDENTIALS);

const token = bearerFor("regular", "private-token").replace("Bearer ", "");
const giveCredentials = (url) => {
  process.env.ERAWATCH_PROBE_CREDENTIALS = JSON.stringify({ [url]: { auth: { kind: "bearer", token } } });
};

async function probeAfterAdding(gateway) {
  const change = await world.scheduled(gateway, [...LEGACY, MODERN]);
  await expect
    .poll(() => tend(gateway.key).then(async () => (await world.read(change)).probe), { timeout: 30_000 })
    .toBeTruthy();
  return (await world.read(change)).probe;
}

test("an applied change is probed, and the probe is nobody's traffic", async () => {
  const gateway = await world.gateway();
  const before = await gateway.summary();
  giveCredentials(gateway.url);
  expect(await probeAfterAdding(gateway)).toMatchObject({ result: "passed" });
  expect((await matrixOf(gateway.id, {})).rows[0].cells.map(({ status }) => status)).toEqual(Array(4).fill("passed"));
  expect(
    JSON.stringify([await prisma().auditEntry.findMany(), await prisma().evidenceResult.findMany()]),
  ).not.toContain("private-token");

  // Spans name no client, so only the request ids can tell.
  const spans = world.aws.state.logGroups.get(usualLogGroup("spans", gateway.id)).map(({ message }) => message);
  expect((await gateway.upload(spans.join("\n"))).accepted).toBeGreaterThan(20);
  expect((await gateway.summary()).requests).toBe(before.requests);
});

test("without credentials it says why it did not run", async () => {
  expect(await probeAfterAdding(await world.gateway())).toMatchObject({
    result: "notRun",
    text: expect.stringContaining("has none for"),
  });
});

test("the server's credentials go to their own address alone, and call only the admin's tool", async () => {
  const gateway = await world.gateway({ history: false });
  giveCredentials(gateway.url);
  await expect(probeFromServer(TESTER, gateway.id, { safeTool: { name: "delete", arguments: {} } })).rejects.toThrow(
    "an admin named",
  );
  await configureEvidence(TESTER, gateway.id, { endpoint: `${world.aws.url}/other/mcp` });
  await expect(probeFromServer(TESTER, gateway.id)).rejects.toThrow("has none for");
  const credentials = { auth: { kind: "sigv4" }, badTokens: {} };
  await expect(probeFromServer(TESTER, gateway.id, { credentials })).rejects.toThrow("signs only for");
});
