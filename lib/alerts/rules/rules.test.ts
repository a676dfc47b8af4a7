import { expect, test } from "vitest";
import { audited } from "@/lib/audit/chain";
import { prisma } from "@/lib/base/prisma";
import { DAY, HOUR, hourOf, iso, MINUTE } from "@/lib/base/time";
import { reject } from "@/lib/changes/review";
import { edit } from "@/lib/clients/edit";
import { configure } from "@/lib/gateways/connect";
import { recordRevision } from "@/lib/gateways/revisions";
import { startPolling } from "@/lib/ingest/sources/log-sources";
import { unsupportedVersion } from "@/lib/protocol/methods";
import { LEGACY, MODERN, newGateway, play, script, TESTER, uniqueName, V1125 } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { alertsOf } from "../alerts";
import { evaluate } from "../evaluate";
import { configureAlerts } from "../settings";

const world = withSimulator();
const BOTH = [...LEGACY, MODERN];
/** Evaluations are told the time, so each test plays out on an earlier day. */
const T = hourOf(Date.now()) - 3 * DAY;

const app = () => script(uniqueName("app"));
const legacy = (s) => s.initialize(V1125).initialized(V1125).call(V1125);
const modern = (s) => s.discover().call(MODERN);
const refusedProbe = (s) => s.discover().refused(400, unsupportedVersion(MODERN, LEGACY));
const throttledProbe = (s) => legacy(s.discover().refused(429));
const clientOf = async (gateway) => (await gateway.summary()).clients[0];

async function openAt(gateway, time = Date.now()) {
  await evaluate(gateway.key, time);
  return (await alertsOf(gateway.id)).open;
}
const kindsAt = async (gateway, time?) => (await openAt(gateway, time)).map(({ kind }) => kind);

test.each([
  ["a clean fallback", LEGACY, (s) => legacy(refusedProbe(s)), []],
  ["a downgrade", BOTH, throttledProbe, ["downgrade"]],
  ["a blocked client", LEGACY, refusedProbe, ["blocked"]],
])("%s, live and as a backfill", async (_, served, write, kinds) => {
  const [live, backfilled] = [await newGateway(served), await newGateway(served)];
  for (const gateway of [live, backfilled]) await gateway.send(play(write(app()), { at: T }));
  expect(await kindsAt(live, T + 20 * MINUTE)).toEqual(kinds);
  expect(await kindsAt(backfilled, T + 3 * HOUR)).toEqual([]);
  expect(await kindsAt(live, T + 3 * HOUR)).toEqual(kinds);
  expect(await kindsAt(live, T + 26 * HOUR)).toEqual([]);
});

test("a client that is put right resolves within the hour, and its alert names its owner", async () => {
  const [gateway, name] = [await newGateway(BOTH), uniqueName("app")];
  await gateway.send(play(throttledProbe(script(name)), { at: T }));
  await edit(TESTER, (await clientOf(gateway)).id, { owner: "payments@example.com" });
  expect(await openAt(gateway, T + MINUTE)).toMatchObject([
    { title: `${name} is downgrading`, client: { owner: "payments@example.com" } },
  ]);
  await gateway.send(play(modern(script(name)), { at: T + 10 * MINUTE }));
  expect(await kindsAt(gateway, T + 62 * MINUTE)).toEqual([]);
});

test("a connection that is cut off days after it opened alerts then", async () => {
  const gateway = await newGateway(BOTH);
  const calls = play(modern(app()).call(MODERN).refused(400, unsupportedVersion(MODERN, LEGACY)), { at: T - 2 * DAY });
  await gateway.send(calls.with(-1, { ...calls.at(-1), time: T }));
  expect(await kindsAt(gateway, T + 20 * MINUTE)).toEqual(["blocked"]);
});

test("a source that cannot be polled alerts, but not for one failure", async () => {
  const gateway = await world.gateway();
  await startPolling(TESTER, gateway.id, { kind: "application", logGroup: "/logs", backfillDays: 0 });
  const fail = (failures) => prisma().logSource.updateMany({ data: { failures, failure: "Access denied" } });
  await fail(1);
  expect(await kindsAt(gateway)).toEqual([]);
  await fail(3);
  expect(await openAt(gateway)).toMatchObject([{ title: "/logs cannot be read", text: "Access denied" }]);
});

test("an approved fallback does not alert until it runs out", async () => {
  const gateway = await newGateway(BOTH);
  await gateway.send(play(throttledProbe(app()), { at: T }));
  const { id } = await clientOf(gateway);
  await edit(TESTER, id, {
    expectedVersion: MODERN,
    approvedFallback: { reason: "Vendor", reviewAt: T + 30 * MINUTE },
  });
  expect(await kindsAt(gateway, T + MINUTE)).toEqual([]);
  expect(await kindsAt(gateway, T + 31 * MINUTE)).toEqual(["downgrade", "belowExpected", "expired"]);
  expect(await kindsAt(await newGateway(BOTH))).toEqual([]);
});

test.each([
  [BOTH, ["belowExpected"]],
  [LEGACY, []],
])("an expected version counts only where it is served: %j", async (served, kinds) => {
  const gateway = await newGateway(served);
  await gateway.send(play(legacy(app()), { at: T }));
  await edit(TESTER, (await clientOf(gateway)).id, { expectedVersion: MODERN });
  expect(await kindsAt(gateway, T + MINUTE)).toEqual(kinds);
});

test("refusals alert when they rise and stay unrecovered, and not when retries heal them or they are usual", async () => {
  function refusedCalls(at, retried = false) {
    const calls = app().discover().listTools(MODERN);
    for (let i = 0; i < 12; i++) {
      calls.call(MODERN).refusedWith(-32020, "Header mismatch");
      if (retried) calls.call(MODERN);
    }
    return play(calls, { at });
  }
  const [risen, healed, usual] = [await newGateway(BOTH), await newGateway(BOTH), await newGateway(BOTH)];
  await risen.send([refusedCalls(T), play(modern(app()), { at: T - DAY })]);
  await healed.send(refusedCalls(T, true));
  await usual.send([refusedCalls(T), refusedCalls(T - DAY)]);

  expect(await openAt(risen, T + MINUTE)).toMatchObject([
    { kind: "refusals", text: "12 in this hour and the last: 86% of requests, against 0% in the week before." },
  ]);
  expect([await kindsAt(healed, T + MINUTE), await kindsAt(usual, T + MINUTE)]).toEqual([[], []]);
  await configureAlerts(TESTER, risen.id, { minRefusals: 13 });
  expect(await kindsAt(risen, T + 2 * MINUTE)).toEqual([]);
});

test("only a client that is new, on a version due for retirement, alerts", async () => {
  const [gateway, young, known, newcomer] = [
    await newGateway(BOTH),
    await newGateway(BOTH),
    uniqueName("a"),
    uniqueName("b"),
  ];
  const today = [legacy(script(known)), legacy(script(newcomer)), modern(app())].map((s, i) =>
    play(s, { at: T, caller: `c${i}` }),
  );
  await gateway.send([play(legacy(script(known)), { at: T - 10 * DAY }), ...today]);
  await young.send(today);
  expect(await kindsAt(gateway, T + MINUTE)).toEqual([]);

  for (const { id } of [gateway, young]) await configure(TESTER, id, { retireBy: T + 30 * DAY });
  expect(await openAt(gateway, T + 2 * MINUTE)).toMatchObject([{ title: `${newcomer} is new, and uses ${V1125}` }]);
  expect(await kindsAt(young, T + 2 * MINUTE)).toEqual([]);
  expect(await kindsAt(gateway, T + 31 * DAY)).toEqual(["expired"]);
});

test("calls whose sender no source has named are no new client", async () => {
  const gateway = await newGateway(BOTH);
  await gateway.send(play(modern(app()), { at: T - 10 * DAY }));
  await gateway.send(play(app().call(V1125), { at: T }), ["application"]);
  await configure(TESTER, gateway.id, { retireBy: T + 30 * DAY });
  expect(await kindsAt(gateway, T + 20 * MINUTE)).toEqual([]);
});

test("a steady source that stops is silent, where an upload is not", async () => {
  const [steady, uploaded] = [await newGateway(BOTH), await newGateway(BOTH)];
  const hours = [0, 1, 2].map((hour) => play(modern(app()), { at: T + hour * HOUR }));
  for (const calls of hours) {
    await steady.send(calls, ["cloudtrail"]);
    await evaluate(steady.key, calls[0].time + MINUTE);
  }
  await uploaded.send(hours, ["cloudtrail"]);
  await evaluate(uploaded.key, T + 2 * HOUR + MINUTE);

  expect(await kindsAt(steady, T + 7 * HOUR)).toEqual([]);
  expect(await openAt(steady, T + 9 * HOUR)).toMatchObject([{ title: "No records from CloudTrail" }]);
  expect(await kindsAt(uploaded, T + 9 * HOUR)).toEqual([]);
  expect(await kindsAt(steady, T + 2 * DAY)).toEqual(["silentSource"]);
  await steady.send(play(modern(app()), { at: T + 2 * DAY }), ["cloudtrail"]);
  expect(await kindsAt(steady, T + 2 * DAY + MINUTE)).toEqual([]);
});

test("drift alerts until the list is put back", async () => {
  const gateway = await newGateway(LEGACY);
  const driftTo = (supportedVersions, since) =>
    audited(TESTER, (tx, audit) =>
      recordRevision(tx, audit, TESTER, gateway, { since, supportedVersions, origin: "drift" }),
    );
  await driftTo(BOTH, T);
  expect(await openAt(gateway, T + MINUTE)).toMatchObject([
    { kind: "drift", text: expect.stringContaining(`+${MODERN}`) },
  ]);
  await driftTo(LEGACY, T + HOUR);
  expect(await kindsAt(gateway, T + 2 * HOUR)).toEqual([]);
});

test("a change alerts while it awaits review, when its waiver runs out, and when its watch fails", async () => {
  const gateway = await world.gateway();
  const waivers = [{ key: "client:1", reason: "Known", expiresAt: iso(Date.now() + DAY) }];
  const change = await world.propose(gateway, BOTH, { waivers });
  expect(await openAt(gateway)).toMatchObject([
    { kind: "awaitingReview", path: `/gateways/${gateway.id}/changes/${change.id}` },
  ]);
  expect(await kindsAt(gateway, Date.now() + 2 * DAY)).toEqual(["expired", "awaitingReview"]);
  await reject(world.approver, change.id, "Not now");
  expect(await kindsAt(gateway, Date.now() + 2 * DAY)).toEqual([]);

  const none = { requests: 0, refused: 0 };
  const watched = ({ id }, result, appliedAt) =>
    prisma().change.update({
      where: { id },
      data: { state: "done", appliedAt, watch: { result, text: "", blocked: [], before: none, after: none } },
    });
  await watched(change, "failed", iso(Date.now()));
  expect(await kindsAt(gateway, Date.now() + 3 * DAY)).toEqual(["failedChange"]);
  await watched(await world.propose(gateway, BOTH), "healthy", iso(Date.now() + HOUR));
  expect(await kindsAt(gateway, Date.now() + 3 * DAY)).toEqual([]);
});
