import { beforeAll, expect, test } from "vitest";
import { chunks, sum } from "@/lib/base/collections";
import { pool, query } from "@/lib/base/sql";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { edit } from "@/lib/clients/edit";
import { history } from "@/lib/simulator/history";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import {
  jsonLines,
  LEGACY,
  MODERN,
  newGateway,
  play,
  recordsOf,
  START,
  script,
  TESTER,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { headline } from "../headline";
import { rateOf } from "../rates";
import { authFailures, breakdown } from "./breakdown";
import { clientActivity } from "./client-activity";
import { findRequests, trace } from "./requests";
import { series } from "./series";
import { sources } from "./sources";

withWorker();

let gateway;
let calls;
let summary;
const range = { from: START, to: START + 6 * DAY };
const refusedWith = (code) => calls.filter(({ answer }) => answer?.error?.code === code);
const clientNamed = (name) => summary.clients.find((client) => client.name === name);

beforeAll(async () => {
  gateway = await newGateway();
  calls = [...history({ gateway: gateway.id, ...range, requests: 5000, modernSince: START + 2 * DAY })];
  await gateway.send(calls);
  summary = await gateway.summary(range);
});

test("the summary counts what was sent", () => {
  const working = calls.filter(({ message, status }) => message.method.startsWith("tools/") && status === 200);
  expect(summary.requests).toBe(calls.length);
  expect(sum(Object.values(summary.workingCalls))).toBe(working.length);
  expect(summary.workingCalls[MODERN]).toBe(
    working.filter(({ headers }) => headers["mcp-protocol-version"] === MODERN).length,
  );
  expect(summary.errors).toMatchObject({ "-32020": refusedWith(-32020).length, "-32022": refusedWith(-32022).length });
  expect(["checkout-agent", "returns-assistant", "analytics-bridge"].map((name) => clientNamed(name).group)).toEqual([
    "modern",
    "legacyOnly",
    "uncertain",
  ]);
});

test("concurrent, overlapping uploads in reverse give the same summary", async () => {
  const other = await newGateway();
  const batches = chunks(recordsOf(calls.map((call) => ({ ...call, gateway: other.id }))).reverse(), 2500);
  await Promise.all([...batches, ...batches.slice(2, 6)].map((batch) => other.upload(jsonLines(batch))));
  expect(await other.summary(range)).toEqual(summary);
});

test("nothing private is anywhere in the database", async () => {
  const tables = await query(pool(), "SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  expect(tables.length).toBeGreaterThan(10);
  for (const { tablename } of tables) {
    for (const secret of [PRIVATE_TEXT, calls[0].identity.tokenId]) {
      expect(await query(pool(), `SELECT FROM "${tablename}" t WHERE strpos(t::text, $1) > 0`, [secret])).toEqual([]);
    }
  }
});

test("the series and every breakdown add up to the summary", async () => {
  const { points, stepHours } = await series(gateway.id, range);
  expect([stepHours, points.length, sum(points.map(({ requests }) => requests))]).toEqual([6, 24, summary.requests]);
  expect(points[0].clients[MODERN]).toBeUndefined();
  for (const by of ["client", "build", "method", "label"]) {
    const { rows } = await breakdown(gateway.id, { ...range, by, labelName: "team" });
    expect(sum(rows.map(({ requests }) => requests))).toBe(summary.requests);
  }
  const tools = await breakdown(gateway.id, { ...range, by: "tool" });
  expect(sum(tools.rows.map(({ requests }) => requests))).toBe(
    calls.filter(({ message }) => message.method === "tools/call").length,
  );
});

test("a step in which a client was quiet differs from one without records", async () => {
  const { points } = await series(gateway.id, { from: START - DAY, to: START + DAY, tool: "never-called" });
  expect(points.filter(({ requests }) => requests > 0)).toEqual([]);
  expect(points.slice(0, 24).some(({ hasData }) => hasData)).toBe(false);
  expect(points.slice(24).some(({ hasData }) => hasData)).toBe(true);
});

test("a label selects its clients", async () => {
  const { id, requests } = clientNamed("checkout-agent");
  await edit(TESTER, id, { labels: { team: "payments" } });
  expect((await gateway.summary({ label: "team=payments" })).requests).toBe(requests);
  expect((await gateway.summary({ label: "team=" })).requests).toBe(summary.requests - requests);
});

test("a client's page has its builds, callers, extensions and deprecated features", async () => {
  const activity = await clientActivity(gateway.id, { ...range, client: clientNamed("editor-plugin").id });
  expect(activity.builds.map(({ name }) => name)).toEqual(["0.52.3", "0.41.0"]);
  expect(activity.callerCount).toBeGreaterThan(10);
  expect(activity.extensions).toEqual(["io.modelcontextprotocol/ui"]);
  expect(activity.deprecated).toMatchObject([{ title: "Roots", earliestRemoval: "2027-07-28" }, { title: "Sampling" }]);
});

test("paging through a filter yields each of its requests once, newest first", async () => {
  const ids = [];
  let cursor;
  do {
    const page = await findRequests(gateway.id, { ...range, fault: "-32022", limit: 7, cursor });
    ids.push(...page.requests.map(({ id }) => id));
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  expect(ids).toEqual(
    refusedWith(-32022)
      .sort((a, b) => b.time - a.time)
      .map(({ requestId }) => requestId),
  );
});

test("the blocking refusals are listed together", async () => {
  const { requests } = await findRequests(gateway.id, { ...range, fault: "blocking", limit: 1000 });
  expect(requests.length).toBe(refusedWith(-32020).length + refusedWith(-32022).length);
});

test("under a method filter, findings are unknown and not zero", async () => {
  expect(headline(summary)[1]).toContain("2 downgraded");
  expect(headline(await gateway.summary({ ...range, method: "tools/call" }))[1]).toContain("are not visible");
});

test("a rare client's downgrade is not lost behind a thousand busier clients", async () => {
  const other = await newGateway([...LEGACY, MODERN]);
  const busy = Array.from({ length: 1000 }, (_, i) =>
    play(script(`busy-${i}`).call(MODERN).call(MODERN).call(MODERN), { caller: `busy-${i}` }),
  );
  const rare = play(script("rare").discover().refusedWith(-32020, "Header mismatch").initialize(V1125));
  await other.send([...busy, rare], ["cloudtrail"]);
  const { clients, moreClients } = await other.summary();
  expect([clients.length, moreClients]).toMatchObject([1000, [{ name: "rare", findings: { downgrade: 1 } }]]);
});

test("a request is found by either id, with its sources and the reason for its version", async () => {
  const call = calls.find(
    ({ headers, message }) => message.method === "tools/list" && !headers["mcp-protocol-version"],
  );
  for (const id of [call.requestId, call.traceId.toUpperCase()]) {
    expect((await findRequests(gateway.id, { id, limit: 5 })).requests).toMatchObject([
      {
        id: call.requestId,
        basis: "assumed",
        why: expect.stringMatching(/absent/),
        sources: ["application", "spans", "cloudtrail", "waf"],
      },
    ]);
  }
});

test("a trace marks the call that repeats one with no recorded answer", async () => {
  const other = await newGateway();
  const traceId = "ab".repeat(16);
  const traced = play(
    script("app")
      .call(MODERN, "create")
      .refused(200)
      .call(MODERN, "read")
      .call(MODERN, "create")
      .call(MODERN, "create"),
  );
  await other.send(
    traced.map((call) => ({ ...call, traceId })),
    ["application"],
  );
  expect((await trace(other.id, traceId)).requests.map(({ mayRepeat }) => mayRepeat)).toEqual([
    null,
    null,
    traced[0].requestId,
    null,
  ]);
});

test("authorisation failures are grouped by cause and issuer", async () => {
  const other = await newGateway();
  await other.send([
    play(script("app").initialize(V1125).refusedWith(-32001, "Invalid Bearer token", 401), { caller: null }),
    play(script("app").call(V1125).refused(403).call(V1125).refused(403)),
  ]);
  expect((await authFailures(other.id, range)).rows).toMatchObject([
    { cause: "forbidden", issuer: "https://login.example.com", count: 2 },
    { cause: "invalidToken", issuer: null, count: 1 },
  ]);
  const statusesOf = async (filter) =>
    (await findRequests(other.id, { ...range, fault: "unauthorised", ...filter, limit: 9 })).requests.map(
      ({ status }) => status,
    );
  expect(await statusesOf({ cause: "forbidden", issuer: "https://login.example.com" })).toEqual([403, 403]);
  expect(await statusesOf({ issuer: "" })).toEqual([401]);
});

test("sources show gaps, blind spots, and WAF ids that do not join", async () => {
  const other = await newGateway(LEGACY);
  const at = (hours) => play(script("app").call(V1125), { at: START + hours * HOUR });
  await other.send([at(1), at(20)], ["spans"]);
  await other.send([at(1 + MINUTE / HOUR), at(10)], ["waf"]);
  const seen = await sources(other.id, { from: START, to: START + DAY });
  expect(seen.gaps).toEqual([{ from: iso(START + HOUR), to: iso(START + 20 * HOUR) }]);
  expect(seen.sources.find(({ name }) => name === "waf")).toMatchObject({ requests: 1, ignored: 1, joined: 0 });
  const figures = await other.summary();
  expect([rateOf(figures, "-32022"), rateOf(figures, "otherVersionRefusals")]).toEqual([
    { count: 0, of: 2 },
    undefined,
  ]);
  expect(seen.coverage).toMatchObject({ bodies: 0, caller: 0 });
});
