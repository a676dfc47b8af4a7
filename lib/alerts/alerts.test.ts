import { Webhook } from "standardwebhooks";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { DAY, HOUR, MINUTE } from "@/lib/base/time";
import { configure } from "@/lib/gateways/connect";
import { LEGACY, MODERN, newGateway, play, script, TESTER, uniqueName, V1125, withWorker } from "@/lib/testing/kit";
import { startReceiver } from "@/lib/testing/receiver";
import { alertsOf, respond } from "./alerts";
import { addChannel, allChannels } from "./delivery/channels";
import { deliverNext, latestDeliveries, sendTest } from "./delivery/deliver";
import { evaluate, takeTurn } from "./evaluate";
import { metrics } from "./metrics";
import { configureAlerts } from "./settings";

withWorker();
afterEach(() => prisma().alertChannel.deleteMany());

/** A gateway with a channel, and an alert that can be brought about and put right at will. */
async function watched({ kind = "webhook", answers = [] } = {}) {
  const [gateway, receiver] = [await newGateway([...LEGACY, MODERN]), await startReceiver(answers)];
  onTestFinished(receiver.stop);
  const channel = await addChannel(TESTER, {
    name: "On-call",
    kind,
    url: `${receiver.url}/secret-path`,
    gatewayId: gateway.id,
  });
  const deliver = (later = MINUTE) => deliverNext(channel.id, Date.now() + later);
  return {
    gateway,
    receiver,
    channel,
    deliver,
    async setFault(isOn, later = 0) {
      await configure(TESTER, gateway.id, { retireBy: isOn ? Date.now() - DAY : null });
      await evaluate(gateway.key, Date.now() + later);
      return (await alertsOf(gateway.id)).open[0];
    },
    async heard() {
      while (await deliver());
      return receiver.received.map(({ body }) => body.type);
    },
  };
}

test("an alert opens once however many workers look, resolves by itself, and each message is signed", async () => {
  const { gateway, channel, receiver, setFault, heard, deliver } = await watched();
  await configure(TESTER, gateway.id, { retireBy: Date.now() - DAY });
  expect((await Promise.all([takeTurn(gateway.key), takeTurn(gateway.key)])).sort()).toEqual([false, true]);
  await Promise.all([evaluate(gateway.key), evaluate(gateway.key)]);
  await Promise.all([deliver(), deliver()]);
  await setFault(false);

  expect(await heard()).toEqual(["alerts.opened", "alerts.resolved"]);
  expect(await alertsOf(gateway.id)).toMatchObject({ open: [], resolved: [{ kind: "expired" }], channels: 1 });
  const [{ text, headers }] = receiver.received;
  expect(new Webhook(channel.secret).verify(text, headers).data.alerts).toMatchObject([
    { gateway: gateway.id, url: expect.stringMatching(/^http:.*\/retirement$/) },
  ]);
  expect((await alertsOf((await newGateway()).id)).channels).toBe(0);
});

test("a silence outlasts its alert, and ends with one reminder unless someone has acknowledged", async () => {
  const { setFault, heard } = await watched();
  await respond(TESTER, (await setFault(true)).id, { silenceHours: 1 });
  for (const isOn of [false, true, false]) await setFault(isOn);
  const again = await setFault(true);
  expect(again.silencedUntil).not.toBeNull();
  expect(await heard()).toEqual(["alerts.opened", "alerts.resolved"]);

  for (const later of [2 * HOUR, 3 * HOUR]) await setFault(true, later);
  expect(await heard()).toHaveLength(3);
  await respond(TESTER, again.id, { acknowledged: true, silenceHours: 4 });
  expect(await setFault(true, 5 * HOUR)).toMatchObject({ id: again.id, acknowledgedBy: TESTER.name });
  expect(await heard()).toHaveLength(3);
  expect(await prisma().auditEntry.count({ where: { subject: `alert:${again.id}` } })).toBe(2);
});

test("a rule can be switched off", async () => {
  const { gateway, setFault } = await watched();
  await configureAlerts(TESTER, gateway.id, { off: ["expired"] });
  expect(await setFault(true)).toBeUndefined();
});

test("a message is retried under one id, as late as the receiver asks, and is not overtaken", async () => {
  const answers = [new Response("", { status: 429, headers: { "retry-after": "300" } }), Response.error()];
  const { receiver, setFault, deliver, heard } = await watched({ answers });
  await setFault(true);
  await setFault(false);
  expect([await deliver(), await deliver(4 * MINUTE), await deliver(7 * MINUTE), await deliver(HOUR)]).toEqual([
    true,
    false,
    true,
    true,
  ]);
  expect(await heard()).toEqual([...Array(3).fill("alerts.opened"), "alerts.resolved"]);
  expect(new Set(receiver.received.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
  expect((await latestDeliveries()).deliveries).toMatchObject([
    { state: "delivered", attempts: 1 },
    { state: "delivered", attempts: 3 },
  ]);
});

test("a message is given up after a day; a test follows no redirect; both are in the log", async () => {
  const answers = [
    new Response("", { status: 503 }),
    new Response("", { status: 307, headers: { location: "/elsewhere" } }),
  ];
  const { channel, receiver, setFault, deliver } = await watched({ answers });
  await setFault(true);
  await deliver(2 * DAY);
  await sendTest(TESTER, channel.id);
  await sendTest(TESTER, channel.id);
  expect((await latestDeliveries()).deliveries).toMatchObject([
    { state: "delivered" },
    { state: "failed", outcome: "HTTP 307: redirects are not followed" },
    { state: "failed", outcome: "HTTP 503" },
  ]);
  expect(receiver.received).toHaveLength(3);

  const shown = JSON.stringify([
    await allChannels(),
    await latestDeliveries(),
    await prisma().auditEntry.findMany(),
    await prisma().alertChannel.findMany(),
  ]);
  for (const secret of ["secret-path", channel.secret]) expect(shown).not.toContain(secret);
});

test("without its key no channel is saved, and a message waits for a process that has it", async () => {
  const { setFault, deliver, receiver } = await watched();
  await setFault(true);
  onTestFinished(vi.unstubAllEnvs);
  vi.stubEnv("ERAWATCH_SECRETS_KEY", "");
  await expect(addChannel(TESTER, { name: "x", kind: "slack", url: receiver.url })).rejects.toThrow(/SECRETS_KEY/);
  await deliver();
  vi.stubEnv("ERAWATCH_SECRETS_KEY", "another".repeat(5));
  await deliver(HOUR);
  expect((await latestDeliveries()).deliveries).toMatchObject([
    { state: "pending", attempts: 2, outcome: expect.stringContaining("SECRETS_KEY") },
  ]);
  vi.unstubAllEnvs();
  await deliver(2 * HOUR);
  expect(receiver.received).toHaveLength(1);
});

test("a link-local address cannot be saved", async () => {
  await expect(addChannel(TESTER, { name: "x", kind: "slack", url: "http://169.254.1.1/" })).rejects.toThrow(
    /link-local/,
  );
});

test("Slack gets one message for many alerts, in which a stranger's name stays text", async () => {
  const { gateway, receiver, heard } = await watched({ kind: "slack" });
  const downgrading = (i) =>
    play(script(uniqueName("<!channel>")).discover().refused(429).initialize(V1125).call(V1125), {
      at: Date.now() - MINUTE,
      caller: `c${i}`,
    });
  await gateway.send(Array.from({ length: 12 }, (_, i) => downgrading(i)));
  await evaluate(gateway.key);
  expect(await heard()).toHaveLength(1);

  const { text, blocks } = receiver.received[0].body;
  const parts = blocks.flatMap((block) => block.elements ?? block.text);
  expect(text).toBe(`On ${gateway.id}: 12 alerts`);
  expect(parts.filter((part) => part.text.includes("<!channel>")).map(({ type }) => type)).toEqual(
    Array(10).fill("plain_text"),
  );
  expect(parts.at(-1).text).toMatch(/\/alerts\|And 2 more>$/);
});

test("metrics give the adoption figures, and leave out what no source shows", async () => {
  const [seen, blind] = [await newGateway(LEGACY), await newGateway()];
  const calls = play(script("app").initialize(V1125).call(V1125).call(V1125), { at: Date.now() - MINUTE });
  await seen.send(calls);
  await blind.send(calls, ["application"]);
  await evaluate(seen.key);
  const text = await (await metrics()).text();
  expect(text).toContain(`erawatch_working_calls{gateway="${seen.id}",version="${V1125}"} 2\n`);
  expect(text).toContain(`erawatch_refusals{gateway="${seen.id}",code="-32022"} 0\n`);
  expect(text).not.toContain(`erawatch_refusals{gateway="${blind.id}",code="-32022"}`);
  expect(text).toContain(`erawatch_alerts_evaluated_timestamp_seconds{gateway="${seen.id}"} 1`);
  expect(text).toMatch(/^process_resident_memory_bytes \d/m);
});
