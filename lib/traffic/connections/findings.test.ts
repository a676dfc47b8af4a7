import { afterEach, expect, test, vi } from "vitest";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { edit } from "@/lib/clients/edit";
import { register } from "@/lib/gateways/register";
import { unsupportedVersion } from "@/lib/protocol/methods";
import {
  jsonLines,
  LEGACY,
  MODERN,
  newGateway,
  play,
  START,
  script,
  TESTER,
  uniqueName,
  V0618,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { settle } from "../append";
import { clientActivity } from "../reads/client-activity";
import { connectionsOfClient } from "../reads/connections";

withWorker();
afterEach(() => vi.unstubAllEnvs());

const BOTH = [...LEGACY, MODERN];
const refusedProbe = (s) => s.discover().refused(400, unsupportedVersion(MODERN, LEGACY));
const legacy = (s) => s.initialize(V1125).initialized(V1125).call(V1125);

test.each([
  ["a clean fallback", LEGACY, (s) => legacy(refusedProbe(s)), { fallback: 1 }],
  ["a fallback, judged by its own refusal", undefined, (s) => legacy(refusedProbe(s)), { fallback: 1 }],
  ["a throttled probe", BOTH, (s) => legacy(s.discover().refused(429)), { downgrade: 1 }],
  ["a discovery that the client ignores", undefined, (s) => legacy(s.discover()), { downgrade: 1 }],
  ["two replicas on one token", BOTH, (s) => legacy(s.discover()).call(MODERN), {}],
  ["a pinned client", LEGACY, refusedProbe, { blocked: 1 }],
  ["a probe's bare 404", BOTH, (s) => s.discover().refused(404), { blocked: 1 }],
  ["a counter-offer and silence", BOTH, (s) => s.initialize("2024-11-05", V1125), { blocked: 1 }],
  ["a counter-offer that is taken", [V0618], (s) => s.initialize(V1125, V0618).call(V0618), { fallback: 1 }],
  ["an outage", BOTH, (s) => s.discover().refused(503), {}],
  ["a missing capability", BOTH, (s) => s.discover().call(MODERN).refusedWith(-32021, "no"), {}],
  [
    "a header that heals",
    BOTH,
    (s) => s.discover().call(MODERN).refusedWith(-32020, "no").listTools(MODERN).call(MODERN),
    {},
  ],
  ["no version header", BOTH, (s) => s.initialize(V1125).call(undefined), { missingHeader: 1 }],
])("%s", async (_, served, write, findings) => {
  const gateway = await newGateway(served);
  await gateway.send(play(write(script("app"))));
  expect((await gateway.summary()).findings).toEqual(findings);
});

test("CloudTrail's whole seconds are put in the protocol's order", async () => {
  const gateway = await newGateway(LEGACY);
  await gateway.send(play(legacy(refusedProbe(script("app"))), { every: 10 }).reverse(), ["cloudtrail"]);
  expect(await gateway.summary()).toMatchObject({
    workingCalls: { [V1125]: 1 },
    findings: { fallback: 1 },
    clients: [{ name: "app", lastNegotiated: V1125 }],
  });
});

test("without a key there is no finding, and legacy calls are unidentified", async () => {
  const gateway = await newGateway(BOTH);
  await gateway.send(play(legacy(script("app").discover().refusedWith(-32020, "no"))), ["application"]);
  const { findings, clients } = await gateway.summary();
  expect(findings).toEqual({});
  expect(clients.find(({ name }) => name === "unidentified").workingCalls).toEqual({ "2025-era": 1 });
  expect(clients.find(({ name }) => name === "app").handshakes).toEqual({ [V1125]: 1 });
});

test("a session binds requests days later, even if its handshake arrives last", async () => {
  const gateway = await newGateway();
  const exchange = (at, message, headers, response) => ({
    time: iso(at),
    requestId: `r${at}`,
    request: { method: "POST", headers, body: JSON.stringify(message) },
    response,
  });
  const [handshake, call] = script("sessioned").initialize(V1125).call(V1125).lines;
  await gateway.upload(
    jsonLines([exchange(START + 3 * DAY, call.message, { ...call.headers, "Mcp-Session-Id": "s" }, { status: 200 })]),
  );
  await gateway.upload(
    jsonLines([
      exchange(
        START,
        handshake.message,
        {},
        { status: 200, headers: { "mcp-session-id": "s" }, body: JSON.stringify(handshake.answer) },
      ),
    ]),
  );
  expect((await gateway.summary()).clients).toMatchObject([{ name: "sessioned", requests: 2 }]);
});

test("a new build that goes back is a downgrade; an old one that lingers is not", async () => {
  const gateway = await newGateway(BOTH);
  const at = (hours) => ({ at: START + hours * HOUR });
  await gateway.send([
    play(legacy(script("app", "1")), at(1)),
    play(script("app", "2").discover().call(MODERN), at(2)),
    play(legacy(script("app", "1")), at(3)),
  ]);
  expect((await gateway.summary()).findings).toEqual({});
  await gateway.send(play(legacy(script("app", "3")), at(4)));
  expect((await gateway.summary()).findings).toEqual({ downgrade: 1 });
});

test("a revision that is declared later changes the judgement, and the page tells the story", async () => {
  const gateway = await newGateway();
  await gateway.send(play(legacy(script("app").discover().refusedWith(-32020, "no"))));
  expect((await gateway.summary()).findings).toEqual({ fallback: 1 });

  await register(TESTER, { id: gateway.id, history: [{ since: START, supportedVersions: BOTH }] });
  await settle([gateway.key]);
  const { findings, faults, clients } = await gateway.summary();
  expect([findings, faults]).toEqual([{ downgrade: 1 }, { "-32020": { count: 1, followed: 1, recovered: 1 } }]);
  const { connections } = await connectionsOfClient(gateway.id, clients[0].id, { ...gateway.range, limit: 5 });
  expect(connections[0].story.map(({ text }) => text)).toEqual([
    `discover ${MODERN}`,
    "400 -32020",
    `initialize ${V1125}`,
    "1 call",
  ]);
  expect((await clientActivity(gateway.id, { ...gateway.range, client: clients[0].id })).diagnoses).toMatchObject([
    { title: "A proxy drops Mcp-Method" },
  ]);
});

test("a refused fallback is blamed on what made the client fall back", async () => {
  const gateway = await newGateway([MODERN]);
  const fallback = script("app").discover().refusedWith(-32020, "no").initialize(V1125);
  await gateway.send(play(fallback.refused(400, unsupportedVersion(V1125, [MODERN]))));
  const [{ id }] = (await gateway.summary()).clients;
  expect((await clientActivity(gateway.id, { ...gateway.range, client: id })).diagnoses).toMatchObject([
    { finding: "blocked", title: "A proxy drops Mcp-Method" },
  ]);
});

test("an expected version makes a downgrade, unless a fallback is approved and not yet due for review", async () => {
  const gateway = await newGateway(BOTH);
  await gateway.send(play(legacy(script(uniqueName("app")))));
  const [{ id }] = (await gateway.summary()).clients;
  const findingsAfter = async (changes) => {
    await edit(TESTER, id, changes);
    await settle([gateway.key]);
    return (await gateway.summary()).findings;
  };
  expect(await findingsAfter({ expectedVersion: MODERN })).toEqual({ downgrade: 1 });
  expect(await findingsAfter({ approvedFallback: { reason: "vendor", reviewAt: START + DAY } })).toEqual({});
  expect(await findingsAfter({ approvedFallback: { reason: "vendor", reviewAt: START } })).toEqual({ downgrade: 1 });
});

test("blocked waits for late records, and then appears by itself", async () => {
  vi.stubEnv("ERAWATCH_LATE_RECORD_SECONDS", "3");
  const gateway = await newGateway(LEGACY);
  await gateway.send(play(refusedProbe(script("app")), { at: Date.now() }));
  expect((await gateway.summary()).findings).toEqual({});
  await expect.poll(async () => (await gateway.summary()).findings, { timeout: 20_000 }).toEqual({ blocked: 1 });
});

test("a client that keeps retrying is blocked from its first refusal", async () => {
  const gateway = await newGateway(LEGACY);
  const retrying = script("app").discover().call(MODERN);
  for (let i = 0; i < 8; i++) retrying.call(MODERN).refused(400, unsupportedVersion(MODERN, LEGACY));
  await gateway.send(play(retrying, { at: Date.now() - 46 * MINUTE, every: 5 * MINUTE }));
  expect((await gateway.summary()).findings).toEqual({ blocked: 1 });
});
