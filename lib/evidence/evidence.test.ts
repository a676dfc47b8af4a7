import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR } from "@/lib/base/time";
import { check } from "@/lib/changes/check";
import { merge, split } from "@/lib/clients/edit";
import {
  LEGACY,
  MODERN,
  newGateway,
  play,
  START,
  script,
  TESTER,
  uniqueName,
  V0326,
  V0618,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { vouch } from "@/lib/traffic/coverage.sql";
import { headline } from "@/lib/traffic/headline";
import { connectionsOfClient } from "@/lib/traffic/reads/connections";
import { summariseWithEvidence } from "./groups";
import { keep } from "./keep";
import { cellOf, matrixOf } from "./matrix";
import { recordReported, recordRuns } from "./record";
import { readAttachment } from "./runs";
import { createScenario } from "./scenarios";
import { configureEvidence } from "./settings";

withWorker();

const ALL = [...LEGACY, MODERN];
const WINDOW = { from: START, to: START + 35 * DAY };
const results = (outcomes) =>
  Object.entries(outcomes).map(([scenario, outcome]) => ({ scenario, outcome, detail: "" }));
const PASSES = results({ "tool-call": "passed", "version-header": "passed" });
const legacy = (lines) => lines.initialize(V1125).call(V1125);

/** A gateway with one client, which does each of `habits` on a day of its own. */
async function world({ build = "1.0.0", habits = [legacy], sources = undefined } = {}) {
  const [gateway, name] = [await newGateway(ALL), uniqueName("agent")];
  const runs = habits.map((habit, day) =>
    play(habit(script(name, build)), { at: START + day * DAY + HOUR, caller: name }),
  );
  await gateway.send(runs, sources);
  await vouch(pool(), gateway.key, "test", WINDOW);
  const client = (await gateway.summary()).clients.find((each) => each.name === name).id;
  const subject = { client, build, version: MODERN };
  return {
    ...gateway,
    name,
    client,
    record: async (more = {}) =>
      (await recordRuns(TESTER, gateway.id, [{ ...subject, way: "junit", results: PASSES, ...more }])).runs[0],
    status: async (more = {}) => (await cellOf(gateway.id, { ...subject, ...more })).status,
    verdict: (list = [MODERN]) => check(gateway.id, list, WINDOW),
    async keepLatest() {
      const [{ id }] = (await connectionsOfClient(gateway.id, client, { ...WINDOW, limit: 1 })).connections;
      return (await keep(TESTER, gateway.id, { connectionId: id })).runs;
    },
  };
}

test("a cell goes from untested to passed, and belongs to one build and one version", async () => {
  const { id, record, status } = await world();
  await record({ results: results({ "tool-call": "skipped", "version-header": "notTestable" }) });
  expect(await status()).toBe("untested");
  await record({ testedAt: Date.now() - 100 * DAY });
  expect(await status()).toBe("stale");
  await record({ results: PASSES.slice(0, 1) });
  expect(await status()).toBe("stale");
  await record();
  expect([await status(), await status({ build: "1.0.1" }), await status({ version: V1125 })]).toEqual([
    "passed",
    "untested",
    "untested",
  ]);
  await record({ build: "2.0.0", results: PASSES.slice(0, 1) });

  const { rows, versions } = await matrixOf(id, WINDOW);
  expect(versions).toEqual(ALL.toReversed());
  expect(rows.map(({ build, cells }) => [build, cells[0].status, cells[1].workingCalls])).toEqual([
    [null, "untested", 1],
    ["2.0.0", "partly", 0],
    ["1.0.0", "passed", 1],
  ]);
});

test("a failure stands until the same path passes later, or a correction supersedes it", async () => {
  const { record, status } = await world();
  const failure = await record({ path: "whole", results: results({ "tool-call": "failed" }) });
  await record();
  await record({ path: "whole", results: results({ "tool-call": "skipped" }) });
  await record({ path: "whole", testedAt: Date.now() - DAY });
  expect(await status()).toBe("failed");
  await record({ build: "9.9.9", supersedes: failure.id, results: failure.results });
  expect([await status(), await status({ build: "9.9.9" })]).toEqual(["passed", "failed"]);
  await expect(record({ supersedes: failure.id })).rejects.toThrow("Correct that one");
});

test("evidence is append-only, and a batch is stored whole or not at all", async () => {
  const { id, record } = await world();
  const run = await record({ attachments: [{ name: "a.txt", content: btoa("seen") }] });
  expect(Buffer.from(await readAttachment(run.id, "a.txt")).toString()).toBe("seen");
  for (const table of ["evidence_run", "evidence_result", "attachment", "attached_file"])
    await expect(pool().query(`DELETE FROM ${table}`)).rejects.toThrow("append-only");

  const before = [await prisma().evidenceRun.count(), await prisma().client.count()];
  const good = { way: "csv", version: MODERN, results: PASSES, client: { name: uniqueName("new") }, build: "1" };
  await expect(recordRuns(TESTER, id, [good, { ...good, build: undefined }])).rejects.toThrow("one build");
  expect([await prisma().evidenceRun.count(), await prisma().client.count()]).toEqual(before);
});

test("a pass on a remaining version excuses that very build, and moves its client to the modern group", async () => {
  const { id, name, record, verdict } = await world();
  await record({ version: V1125 });
  await record({ build: "1.0.1" });
  await record({ testedAt: Date.now() - 100 * DAY });
  expect((await verdict()).verdict).toBe("unsafe");
  await record();
  expect(await verdict()).toMatchObject({
    verdict: "safe",
    tested: [{ name, evidence: [{ build: "1.0.0", version: MODERN }] }],
    adjustments: [],
  });
  const summary = await summariseWithEvidence(id, WINDOW);
  expect(summary).toMatchObject({
    clients: [{ group: "modern", groupFromEvidence: true }],
    clientCounts: { modern: 1, legacyOnly: 0 },
  });
  expect(headline(summary)[1]).toContain("0 of 1 client have moved");

  await record({ way: "form" });
  expect((await verdict()).adjustments).toEqual([expect.stringContaining("self-reported")]);
  await record({ results: results({ streaming: "failed" }) });
  expect((await verdict()).verdict).toBe("unsafe");
  expect((await summariseWithEvidence(id, WINDOW)).clients[0].group).toBe("legacyOnly");
});

const downgrading = (lines) => legacy(lines.discover().refusedWith(-32020, "Header mismatch"));
const headerless = (lines) => lines.initialize(V1125).call(undefined);

test.each([
  ["a framework's default build", { build: "0.1.0" }, "unsafe"],
  ["a build whose latest connection is a downgrade", { habits: [legacy, downgrading] }, "unsafe"],
  ["a build whose latest connection lacks the header", { habits: [legacy, headerless] }, "unsafe"],
  ["a build that has since connected cleanly", { habits: [downgrading, legacy] }, "safe"],
])("with a pass, the verdict on %s", async (_, traffic, expected) => {
  const { record, verdict } = await world(traffic);
  await record();
  expect((await verdict()).verdict).toBe(expected);
});

test("evidence follows its client into a merge, and out again", async () => {
  const { name, client, record, status } = await world();
  const other = await record({ client: { name: `${name}-next` } });
  await merge(TESTER, other.client.id, client);
  expect(await status()).toBe("passed");
  await split(TESTER, client, { name: `${name}-next`, caller: null, eachCaller: false });
  expect(await status()).toBe("untested");
});

test("required scenarios keep a change unknown until the gateway and the clients that it moves have passed them", async () => {
  const { id, client, record, verdict } = await world();
  const scenario = uniqueName("ours");
  await expect(configureEvidence(TESTER, id, { requiredOfClients: [scenario] })).rejects.toThrow("no scenario");
  await createScenario(TESTER, { id: scenario, title: "Ours", meaning: "It works." });
  await configureEvidence(TESTER, id, { requiredOfGateway: ["token-expired"], requiredOfClients: [scenario] });
  const keys = async (list) => (await verdict(list)).reasons.map(({ key }) => key);

  await record();
  expect(await keys([MODERN])).toEqual(["scenario:token-expired:gateway", `scenario:${scenario}:${client}`]);
  expect(await keys([V0326, V1125, MODERN])).toEqual(["scenario:token-expired:gateway"]);
  await recordReported(TESTER, id, { version: MODERN, results: results({ "token-expired": "passed" }) });
  await record({ results: results({ [scenario]: "passed" }) });
  expect(await keys([MODERN])).toEqual([]);
  expect(await keys([V0618, V1125])).toContain("scenario:token-expired:gateway");
});

const outcomesIn = (runs) =>
  runs.map(({ version, results }) => [
    version,
    Object.fromEntries(results.map((each) => [each.scenario, each.outcome])),
  ]);

test("a kept connection is graded for the whole path, as far as its sources show", async () => {
  const canary = await world({ habits: [(lines) => lines.discover().call(MODERN)] });
  expect(await canary.keepLatest()).toMatchObject([
    { path: "whole", origin: "observed", attachments: [{ name: "requests.json" }] },
  ]);
  expect(await canary.status()).toBe("passed");

  const unseen = await world({ sources: ["cloudtrail"] });
  expect(outcomesIn(await unseen.keepLatest())).toMatchObject([
    [V1125, { "authenticated-call": "passed", "version-header": "notTestable" }],
  ]);
  expect(await unseen.status({ version: V1125 })).toBe("partly");

  const proxied = await world({ habits: [downgrading] });
  expect(outcomesIn(await proxied.keepLatest())).toMatchObject([
    [MODERN, { discovery: "failed" }],
    [V1125, { "tool-call": "passed" }],
  ]);
});
