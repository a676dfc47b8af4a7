import * as fc from "fast-check";
import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { pool, query } from "@/lib/base/sql";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { declare } from "@/lib/clients/declarations";
import { merge } from "@/lib/clients/edit";
import { recordRuns } from "@/lib/evidence/record";
import { ingest } from "@/lib/ingest/uploads";
import { seenThrough } from "@/lib/simulator/sightings";
import {
  jsonLines,
  LEGACY,
  MODERN,
  newGateway,
  play,
  recordsOf,
  START,
  script,
  streamOf,
  TESTER,
  uniqueName,
  V0326,
  V0618,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { appendSightings } from "@/lib/traffic/append";
import { vouch } from "@/lib/traffic/coverage.sql";
import { check } from "../check";

withWorker();

const ALL = [...LEGACY, MODERN];
const WINDOW = { from: START, to: START + 35 * DAY };
const without = (...removed) => ALL.filter((version) => !removed.includes(version));

const HABITS = {
  modern: (s) => s.discover().call(MODERN),
  [V1125]: (s) => s.initialize(V1125).call(V1125),
  [V0618]: (s) => s.initialize(V0618).call(V0618),
  headerless: (s) => s.initialize(V1125).call(undefined),
  quits: (s) => s.initialize("2024-11-05", V1125),
};
const run = (name, build, habit, day, more = {}) =>
  play(HABITS[habit](script(name, build)), { at: START + day * DAY + HOUR, ...more });

async function gatewayWith(...runs) {
  const gateway = await newGateway(ALL);
  await gateway.send([...runs, run("anchor", "1", "modern", 1)]);
  await vouch(pool(), gateway.key, "test", WINDOW);
  return gateway;
}
const verdictWith = async (removed, ...runs) =>
  (await check((await gatewayWith(...runs)).id, without(removed), WINDOW)).verdict;

test.each([
  ["a single call", "unsafe", V0618, [run("a", "1", V0618, 2)]],
  [
    "an upgrade long ago",
    "safe",
    V1125,
    [run("a", "1", V1125, 1), run("a", "1", V1125, 3), run("a", "2", "modern", 4)],
  ],
  [
    "an upgrade of another caller",
    "unsafe",
    V1125,
    [run("a", "1", V1125, 1), run("a", "1", V1125, 3), run("a", "2", "modern", 4, { caller: "other" })],
  ],
  [
    "a job whose next run is not yet overdue",
    "unsafe",
    V1125,
    [run("a", "1", V1125, 1), run("a", "1", V1125, 15), run("a", "2", "modern", 16)],
  ],
  [
    "a replaced build that was seen on one day",
    "unknown",
    V1125,
    [run("a", "1", V1125, 1), run("a", "2", "modern", 4)],
  ],
  ["one build that moved by itself", "safe", V1125, [run("a", "1", V1125, 1), run("a", "1", "modern", 4)]],
  ["a handshake on a blocked connection", "safe", V1125, [run("a", "1", "quits", 30)]],
  ["a rare client without the header, for its handshake", "unsafe", V1125, [run("a", "1", "headerless", 2)]],
  ["the same, for its calls", "unsafe", V0326, [run("a", "1", "headerless", 2)]],
])("%s is %s", async (_, expected, removed, runs) => {
  expect(await verdictWith(removed, ...runs)).toBe(expected);
});

test("removing the modern version disrupts those who can fall back, and breaks the rest", async () => {
  const gateway = await gatewayWith(run("dual", "1", V1125, 1), run("dual", "1", "modern", 34));
  const { verdict, breaks, disrupted } = await check(gateway.id, LEGACY, WINDOW);
  expect([verdict, breaks.map(({ name }) => name), disrupted.map(({ name }) => name)]).toEqual([
    "unsafe",
    ["dual", "anchor"],
    ["dual"],
  ]);
});

test("calls that could be anyone's do not excuse one another", async () => {
  const gateway = await newGateway(ALL);
  await gateway.send(
    [run("a", "1", "headerless", 1), run("a", "1", "headerless", 3), run("b", "1", V1125, 10)],
    ["application", "waf"],
  );
  await vouch(pool(), gateway.key, "test", WINDOW);
  expect((await check(gateway.id, without(V0326), WINDOW)).verdict).toBe("unsafe");
});

test("a declared client keeps a removal unknown until it is seen", async () => {
  const gateway = await gatewayWith();
  const name = uniqueName("quarterly");
  await declare(TESTER, {
    gateway: gateway.id,
    csv: `Our clients\r\n\r\nOwner;How often;NAME\r\nfinance;quarterly;${name}\r\n;;\r\n`,
  });
  expect((await check(gateway.id, without(V0618), WINDOW)).reasons).toMatchObject([
    { level: "unknown", text: expect.stringContaining("to call quarterly") },
  ]);
  await gateway.send(run(name, "1", "modern", 5));
  expect((await check(gateway.id, without(V0618), WINDOW)).verdict).toBe("safe");
});

test("a merge that excuses a client is pointed out", async () => {
  const [old, successor] = [uniqueName("old"), uniqueName("new")];
  const gateway = await gatewayWith(run(old, "1", V1125, 1), run(old, "1", V1125, 3), run(successor, "2", "modern", 4));
  const idOf = async (name) => (await gateway.summary()).clients.find((client) => client.name === name).id;
  await merge(TESTER, await idOf(old), await idOf(successor));
  expect(await check(gateway.id, without(V1125), WINDOW)).toMatchObject({
    verdict: "safe",
    adjustments: [expect.stringContaining("merged")],
  });
});

test("an upload closes a gap by declaring its range, unless it is empty, is WAF's or has rejected records", async () => {
  const gateway = await newGateway(ALL);
  const verdictAfter = async (content) => {
    await ingest(TESTER, streamOf(content), {
      gateway: gateway.id,
      name: "test",
      wait: true,
      coversFrom: WINDOW.from,
      coversTo: WINDOW.to,
    });
    return check(gateway.id, without(V0618), WINDOW);
  };
  const logOf = (source) => jsonLines(recordsOf(calls, [source]));
  const calls = run("a", "1", "modern", 3, { gateway: gateway.id });
  expect((await verdictAfter("")).reasons.map(({ key }) => key)).toContain("gap:all");
  expect((await verdictAfter(logOf("waf"))).verdict).toBe("unknown");
  expect((await verdictAfter(`${logOf("cloudtrail")}{"cut`)).reasons.map(({ key }) => key)).toEqual([
    `gap:until:${iso(calls[0].time)}`,
    `gap:since:${iso(calls[1].time)}`,
  ]);
  expect((await verdictAfter(logOf("cloudtrail"))).verdict).toBe("safe");
});

test("a version that traffic shows to be served counts as removed, whatever list is on record", async () => {
  const gateway = await newGateway([V1125, MODERN]);
  await gateway.send(run("a", "1", V0618, 3));
  expect((await check(gateway.id, [MODERN], WINDOW)).breaks).toMatchObject([{ name: "a", versions: [V0618] }]);
});

test("a request whose other records are still being polled for is not yet a doubt", async () => {
  const gateway = await newGateway(ALL);
  const hasDoubt = async () => (await check(gateway.id, without(V0618))).reasons.some(({ key }) => key === "era-calls");
  await gateway.send(play(script("a").call(V1125), { at: Date.now() - MINUTE }), ["application"]);
  expect(await hasDoubt()).toBe(true);
  const times = { startsAt: new Date(), cursor: new Date(), dueAt: new Date(Date.now() + DAY) };
  await prisma().logSource.createMany({
    data: ["application", "waf"].map((kind) => ({ gatewayKey: gateway.key, kind, logGroup: kind, ...times })),
  });
  expect(await hasDoubt()).toBe(false);
  await gateway.send(play(script("a").call(V1125), { at: Date.now() - HOUR }), ["application"]);
  expect(await hasDoubt()).toBe(true);
});

/** The rules of docs/changes.md over single requests, with no rollups. */
function naiveVerdict(requests, removed, remaining, { from, to }, isVouched, passes) {
  const inWindow = requests.filter(({ time }) => time >= from && time < to);
  const working = inWindow.filter((request) => request.working);
  const uses = inWindow.filter(
    (request) =>
      request.working || (request.method === "initialize" && !request.blocked && request.version !== "unknown"),
  );
  const breaks = new Set();
  let isUnknown = working.length === 0 || to - from < 7 * DAY;

  for (const use of uses.filter(({ version }) => removed.includes(version))) {
    const sameCaller = (other) => other.client_id === use.client_id && other.caller === use.caller;
    const times = uses
      .filter((other) => sameCaller(other) && other.build === use.build && other.version === use.version)
      .map(({ time }) => time);
    const last = times.at(-1);
    const longestGap = Math.max(...times.map((time, i) => time - (times[i - 1] ?? time)));
    const shows = ({ basis }) => basis === "stated" || (basis === "inferred" && use.version !== V0326);
    const since = working.filter(
      (other) => sameCaller(other) && other.time > last && remaining.includes(other.version) && shows(other),
    );
    const ofBuild = inWindow.filter((other) => other.client_id === use.client_id && other.build === use.build);
    const latestOfEachCaller = new Map(ofBuild.map((other) => [other.caller, other]));
    const isTested =
      use.client !== "mcp" &&
      ![...latestOfEachCaller.values()].some(({ misbehaved }) => misbehaved) &&
      passes.some(
        (pass) => pass.client.name === use.client && pass.build === use.build && remaining.includes(pass.version),
      );
    if (isTested) continue;
    const isAnyones = !use.caller && !use.build;
    if (isAnyones || since.length === 0 || to - last < Math.max(DAY, 2 * longestGap)) breaks.add(use.client_id);
    else if (last - times[0] < DAY && since.every(({ build }) => build !== use.build)) isUnknown = true;
  }

  const has = (field, ...values) => working.some((request) => values.includes(request[field]));
  const removesLegacy = removed.some((version) => version !== MODERN);
  const moments = [from, ...inWindow.map(({ time }) => time), to];
  isUnknown ||= has("version", "unknown") || (removesLegacy && has("version", "2025-era"));
  isUnknown ||= removed.includes(V0326) && has("basis", "inferred", "era", "none");
  isUnknown ||= !isVouched && moments.some((time, i) => time - moments[i - 1] > 6 * HOUR);
  const strandsEra = removesLegacy && has("version", "2025-era") && remaining.every((version) => version === MODERN);
  return {
    verdict: breaks.size > 0 || strandsEra ? "unsafe" : isUnknown ? "unknown" : "safe",
    breaks: [...breaks].sort((a, b) => a - b),
  };
}

/** One deployment: a build that runs every so often for a while, perhaps on a token that others share. */
const deployment = fc.record({
  name: fc.constantFrom("alpha", "beta", "mcp"),
  caller: fc.constantFrom("a", "b"),
  sharesToken: fc.boolean(),
  build: fc.constantFrom("1", "2"),
  habit: fc.constantFrom(...Object.keys(HABITS)),
  passedOn: fc.option(fc.constantFrom(MODERN, V1125), { freq: 2 }),
  firstHour: fc.nat(20 * 24),
  everyHours: fc.constantFrom(5, 13, 24, 7 * 24, 30 * 24),
  runs: fc.integer({ min: 1, max: 6 }),
  /** A rolling deploy: when its successor starts, relative to its last run. */
  upgradesAfterHours: fc.option(fc.constantFrom(-6, 2, 48), { freq: 4 }),
});

test("the verdict agrees with a naive model, and is never safe while a client that never moved uses a removed version", async () => {
  const FULL = ["application", "spans", "cloudtrail", "waf"];
  const sourceSets = fc.constantFrom(
    FULL,
    FULL,
    FULL,
    ["cloudtrail", "waf"],
    ["cloudtrail"],
    ["application"],
    ["application", "waf"],
    ["spans"],
  );
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(deployment, { minLength: 1, maxLength: 5 }),
      sourceSets,
      fc.nat(9),
      fc.constantFrom(35 * DAY, 35 * DAY, 21.3 * DAY, 5 * DAY),
      async (given, sources, luck, length) => {
        // Evidence is shared by all gateways, so each case has builds of its own.
        const prefix = uniqueName("build");
        const deployments = given.map((each) => ({ ...each, build: `${prefix}.${each.build}` }));
        const results = ["tool-call", "version-header"].map((scenario) => ({
          scenario,
          outcome: "passed",
          detail: "",
        }));
        const passes = deployments.flatMap(({ name, caller, build, passedOn: version }) =>
          version ? { way: "junit", client: { name, caller }, build, version, results } : [],
        );
        const calls = deployments.flatMap(
          ({ name, caller, sharesToken, build, habit, firstHour, everyHours, runs, upgradesAfterHours }, i) => {
            const at = (hour) => ({
              at: START + hour * HOUR + (i + 1) * 2 * MINUTE,
              caller,
              ...(sharesToken && { token: caller }),
            });
            const own = Array.from({ length: runs }, (_, n) =>
              play(HABITS[habit](script(name, build)), at(firstHour + n * everyHours)),
            );
            const upgradeAt = Math.max(0, firstHour + (runs - 1) * everyHours + upgradesAfterHours) + 0.5;
            return [
              ...own,
              upgradesAfterHours === null ? [] : play(HABITS.modern(script(name, "3")), at(upgradeAt)),
            ].flat();
          },
        );
        const gateway = await newGateway(ALL);
        const window = { from: START, to: START + length };
        await appendSightings(
          gateway.key,
          calls.map((call) => seenThrough(sources, call)),
        );
        await recordRuns(TESTER, gateway.id, passes);
        if (luck > 0) await vouch(pool(), gateway.key, "test", window);

        for (const removed of [[V0326], [V0618], [V1125], [MODERN], LEGACY]) {
          const { verdict, breaks } = await check(gateway.id, without(...removed), window);
          const requests = await query(
            pool(),
            `SELECT r.*, EXISTS (SELECT FROM finding f WHERE f.gateway_key = $2 AND f.connection_id = r.connection_id AND kind = 'blocked') AS blocked,
             EXISTS (SELECT FROM finding f WHERE f.gateway_key = $2 AND f.connection_id = r.connection_id
                       AND kind IN ('downgrade', 'missingHeader')) AS misbehaved
           FROM request r WHERE gateway = $1 ORDER BY time`,
            [gateway.id, gateway.key],
          );
          expect({ verdict, breaks: breaks.map(({ id }) => id).sort((a, b) => a - b) }).toEqual(
            naiveVerdict(requests, removed, without(...removed), window, luck > 0, passes),
          );
          seen.add(verdict);

          // The truth, whatever the sources show: a caller whose very last call was on a removed version.
          const lastCalls = new Map(
            calls
              .filter(({ message, time }) => message.method === "tools/call" && time < window.to)
              .sort((a, b) => a.time - b.time)
              .map((call) => [call.identity.caller, call]),
          );
          const stranded = [...lastCalls.values()].some(({ headers }) =>
            removed.includes(headers["mcp-protocol-version"] ?? V0326),
          );
          if (stranded && passes.length === 0) expect(verdict).not.toBe("safe");
        }
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 60), endOnFailure: true },
  );
  expect(seen.size).toBe(3);
}, 600_000);
