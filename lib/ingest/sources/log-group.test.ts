import { expect, onTestFinished, test, vi } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR, MINUTE } from "@/lib/base/time";
import { CLIENT_OPTIONS, visit } from "@/lib/simulator/fleet";
import { history } from "@/lib/simulator/history";
import { writeLog } from "@/lib/simulator/logs";
import { AWS_SOURCES, RECORDS } from "@/lib/simulator/records";
import { MODERN, play, script, TESTER, V1125 } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { settle } from "@/lib/traffic/append";
import { vouchedRanges } from "@/lib/traffic/coverage.sql";
import { usualLogGroup } from "../schemas";
import { logSourcesOf, startPolling } from "./log-sources";
import { poll } from "./poll";

const world = withSimulator();

async function polled(kind, backfillDays) {
  const gateway = await world.gateway({ history: false });
  const logGroup = usualLogGroup(kind, gateway.id);
  const { id } = await startPolling(TESTER, gateway.id, { kind, logGroup, backfillDays });
  const status = async () => (await logSourcesOf(gateway.id))[0];
  const pollOnce = async () => {
    await prisma().logSource.update({ where: { id }, data: { dueAt: new Date(0) } });
    await poll(id);
    return status();
  };
  return {
    gateway,
    logGroup,
    pollOnce,
    log: (calls, of = gateway.id) => {
      for (const call of calls)
        for (const record of RECORDS[kind]({ ...call, gateway: of }))
          writeLog(world.aws.state, logGroup, call.time, record);
    },
    async requests() {
      while ((await pollOnce()).progress < 1);
      await pollOnce();
      await settle([gateway.key]);
      return (await gateway.summary()).requests;
    },
    vouched: () => vouchedRanges(pool(), gateway.key, gateway.range),
  };
}

const callAt = (at) => play(script("app").call(V1125), { at });

test("a backfill reads every page, shows its progress, and leaves other gateways' records alone", async () => {
  const source = await polled("cloudtrail", 2);
  const calls = [...history({ gateway: "", from: Date.now() - 47 * HOUR, to: Date.now(), requests: 6000 })];
  source.log(calls);
  source.log(callAt(Date.now() - HOUR), "someone-else");
  expect((await source.pollOnce()).progress).toBeCloseTo(6 / 48, 1);
  expect(await source.requests()).toBe(calls.length);
});

test.each([
  ["", 10],
  ["3600", 50],
])("allowing %j seconds, an event that arrives %i minutes late is found behind the cursor", async (allowed, late) => {
  vi.stubEnv("ERAWATCH_LATE_RECORD_SECONDS", allowed);
  onTestFinished(vi.unstubAllEnvs);
  const source = await polled("spans", 1);
  expect(await source.requests()).toBe(0);
  source.log(callAt(Date.now() - late * MINUTE));
  expect(await source.requests()).toBe(1);
});

test.each([
  [{ throttle: 3 }, /throttling/],
  [{ denyLogs: true }, /The permission logs:FilterLogEvents is missing/],
])("with %j it shows the cause, backs off and loses nothing", async (fault, cause) => {
  const source = await polled("application", 0.1);
  source.log(callAt(Date.now() - 2 * HOUR));
  world.fault(fault);
  expect((await source.pollOnce()).failure).toMatch(cause);
  const stored = await prisma().logSource.findFirst({ where: { gatewayKey: source.gateway.key } });
  expect([stored.cursor, stored.dueAt > new Date()]).toEqual([stored.startsAt, true]);
  world.fault({});
  expect(await source.requests()).toBe(1);
  expect((await source.pollOnce()).failure).toBeNull();
});

test("lines of no known format hold nothing up", async () => {
  const source = await polled("application", 0.1);
  writeLog(world.aws.state, source.logGroup, Date.now() - HOUR, { hello: "world" });
  expect(await source.pollOnce()).toMatchObject({
    progress: 1,
    failure: null,
    lastProblem: expect.stringContaining("JSON of another kind"),
  });
});

test("finding nothing vouches only after the gateway's first record, and never for WAF", async () => {
  const [trail, waf] = [await polled("cloudtrail", 3), await polled("waf", 3)];
  const at = Math.floor((Date.now() - DAY) / 1000) * 1000;
  for (const source of [trail, waf]) source.log(callAt(at));
  expect([await trail.requests(), await waf.requests()]).toEqual([1, 1]);
  const [range] = await trail.vouched();
  expect([range.from, range.to > Date.now() - MINUTE, await waf.vouched()]).toEqual([at, true, []]);
});

test("real MCP clients show up through all four log groups", async () => {
  const gateway = await world.gateway({ history: false, versions: [V1125, MODERN] });
  const sources = [];
  for (const kind of AWS_SOURCES)
    sources.push(
      await startPolling(TESTER, gateway.id, { kind, logGroup: usualLogGroup(kind, gateway.id), backfillDays: 0.01 }),
    );
  for (const habit of ["auto", "legacy"])
    await visit(gateway.url, { name: habit, build: "1", caller: habit, options: CLIENT_OPTIONS[habit] });
  for (const { id } of sources) await poll(id);
  await settle([gateway.key]);
  expect(await gateway.summary()).toMatchObject({
    workingCalls: { [MODERN]: 2, [V1125]: 2 },
    coverage: { headers: 1, bodies: 1, outcome: 1, caller: 1 },
  });
});

test("a rejected record ends the range that is vouched for", async () => {
  const source = await polled("spans", 2);
  const [first, last] = [Date.now() - 47 * HOUR, Date.now() - 10 * HOUR];
  source.log([...callAt(first), ...callAt(last)]);
  writeLog(world.aws.state, source.logGroup, Date.now() - 33 * HOUR, { unreadable: source.gateway.id });
  await source.requests();
  const [before, after] = (await source.vouched()).sort((a, b) => a.from - b.from);
  expect([before.from, before.to < Date.now() - 33 * HOUR, after.from]).toEqual([first, true, last]);
});
