import { once } from "node:events";
import { statSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createChannel, listAlertDeliveries, listAlerts, testChannel } from "@/lib/alerts/schemas";
import { checkAudit } from "@/lib/audit/schemas";
import { chunks } from "@/lib/base/collections";
import { randomSecret } from "@/lib/base/digest";
import { findInstallations } from "@/lib/server/postgres";
import { startReceiver } from "@/lib/testing/receiver";
import { getSummary } from "@/lib/traffic/schemas";
import { scratchDatabase } from "@/scripts/scratch-database";
import { expect, GATEWAY, logOf, madeUpCalls, test } from "./kit";

test.skip(findInstallations().length === 0, "These need PostgreSQL");

const calls = madeUpCalls(4000);

const call = (erawatch, path, init = {}) =>
  fetch(erawatch.url + path, { headers: { authorization: `Bearer ${erawatch.token}` }, ...init });

async function send(erawatch, some, wait = true) {
  const response = await call(erawatch, `/api/v1/ingest?wait=${wait}`, {
    method: "POST",
    body: logOf(some, "cloudtrail"),
  });
  expect(await response.json()).toMatchObject({ accepted: some.length });
}

/** Without the ids of clients, which depend on who was seen first. */
async function figuresOf(erawatch) {
  const query = { from: "2020-01-01", to: "2090-01-01" };
  const { clients, ...totals } = await erawatch.api(getSummary, { params: { gatewayId: GATEWAY }, query });
  return {
    ...totals,
    clients: Object.fromEntries(clients.map(({ id: _, ...row }) => [`${row.name} ${row.caller}`, row])),
  };
}

test("two web and two worker processes answer as one does, whichever of them is killed", async ({ install }) => {
  const database = await scratchDatabase();
  const shared = {
    DATABASE_URL: database.url,
    ERAWATCH_POLL_SECONDS: "1",
    ERAWATCH_SESSION_SECRET: randomSecret(),
    ERAWATCH_SECRETS_KEY: randomSecret(),
    ERAWATCH_URL: "http://erawatch.test",
  };
  const [webs, workers, alone] = [[install(shared), install(shared)], [install(shared), install(shared)], install()];
  const receiver = await startReceiver();
  try {
    await Promise.all([
      ...webs.map((web) => web.start(["serve", "--no-worker"])),
      ...workers.map((worker) => worker.start(["worker"])),
    ]);
    await webs[0].api(createChannel, { body: { name: "On-call", kind: "webhook", url: receiver.url } });

    // Each round spreads over every hour, so that the survivors take over folds that were under way.
    const rounds = [0, 1, 2, 3].map((round) => calls.filter((_, i) => i % 4 === round));
    for (const [i, [victim, command]] of [
      [workers[0], ["worker"]],
      [webs[0], ["serve", "--no-worker"]],
      [workers[1], ["worker"]],
      [webs[1], undefined],
    ].entries()) {
      await Promise.all(chunks(rounds[i], 250).map((some, n) => send(webs[n % 2], some, false)));
      await victim.stop("SIGKILL");
      await send(
        webs.find((web) => web !== victim),
        rounds[i].slice(0, 50),
      );
      if (command) await victim.start(command);
    }
    await alone.start();
    await send(alone, calls);
    expect(await figuresOf(webs[0])).toEqual(await figuresOf(alone));

    await webs[1].start(["serve", "--no-worker"]);
    expect(await figuresOf(webs[1])).toEqual(await figuresOf(alone));
    await call(webs[1], `/api/v1/gateways/${GATEWAY}`, { method: "PATCH", body: '{"retireBy":"2020-01-01"}' });
    await expect
      .poll(async () => (await webs[0].api(listAlertDeliveries, {})).deliveries)
      .toMatchObject([{ state: "delivered" }]);
    expect((await webs[0].api(listAlerts, { params: { gatewayId: GATEWAY } })).open).toHaveLength(1);
    expect(receiver.received).toHaveLength(1);

    const { link } = JSON.parse((await webs[0].run(["invite", "--json"])).stdout);
    const body = JSON.stringify({
      secret: link.split("#")[1],
      name: "Ada",
      email: "ada@example.com",
      password: "a long enough password",
    });
    const headers = { "content-type": "application/json", origin: shared.ERAWATCH_URL };
    await call(webs[1], "/api/v1/invitations/accept", { method: "POST", headers, body });
    const cookie = (
      await call(webs[0], "/api/auth/sign-in/email", { method: "POST", headers, body })
    ).headers.getSetCookie()[0];
    expect((await call(webs[1], "/api/v1/gateways", { headers: { cookie } })).status).toBe(200);
    expect(await webs[1].api(checkAudit, {})).toMatchObject({ brokenAt: null });
  } finally {
    await Promise.all([...webs, ...workers].map((each) => each.stop()));
    receiver.stop();
    await database.stop();
  }
});

test("SIGTERM lets a request in hand finish, and the log is JSON without secrets", async ({ install }) => {
  const erawatch = install({ ERAWATCH_LOG_LEVEL: "debug" });
  await erawatch.start();
  await call(erawatch, "/api/v1/client-tests/mcp/hidden?code=hidden", { method: "POST", body: "{}" });
  const upload = request(`${erawatch.url}/api/v1/ingest?wait=true`, {
    method: "POST",
    headers: { authorization: `Bearer ${erawatch.token}`, expect: "100-continue" },
  });
  await once(upload, "continue");
  const stopped = erawatch.stop();
  await expect.poll(() => erawatch.output).toContain('"msg":"Stopping"');
  const [response] = await once(upload.end(logOf(calls.slice(0, 20), "cloudtrail")), "response");
  expect([response.resume().statusCode, await stopped]).toEqual([200, 0]);

  const lines = erawatch.output.split("\n").filter((line) => line.startsWith('{"'));
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ path: "/api/v1/ingest", status: 200 }),
  );
  for (const secret of ["hidden", erawatch.token]) expect(erawatch.output).not.toContain(secret);
});

test("a backup of a running server restores its figures, its audit log and its keys", async ({ install }) => {
  const [original, restored] = [install(), install()];
  const file = join(original.folder, "backup.zip");
  const keyOf = async (erawatch) => (await call(erawatch, "/api/v1/signing-key")).text();
  await original.start();
  await send(original, calls.slice(0, 1000));
  const key = await keyOf(original);
  const receiver = await startReceiver();
  const channel = await original.api(createChannel, { body: { name: "On-call", kind: "slack", url: receiver.url } });
  expect(await original.run(["backup", file])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("signing-key.pem and secrets-key"),
  });
  expect(statSync(file).mode & 0o077).toBe(0);
  expect((await original.run(["backup", file])).stderr).toContain("replaces no file");
  expect((await original.run(["restore", file])).stderr).toContain("not empty");

  expect(await restored.run(["restore", file])).toMatchObject({ status: 0 });
  await restored.start();
  expect(await figuresOf(restored)).toEqual(await figuresOf(original));
  // Starting with no user adds the set-up link's entry.
  const { entries } = await original.api(checkAudit, {});
  expect(await restored.api(checkAudit, {})).toMatchObject({ entries: entries + 1, brokenAt: null });
  expect(await keyOf(restored)).toBe(key);
  const delivery = await restored.api(testChannel, { params: { channelId: channel.id } }).finally(receiver.stop);
  expect(delivery.state).toBe("delivered");
  expect((await call(restored, `/api/v1/gateways/${GATEWAY}/export`)).status).toBe(200);
  await send(restored, calls.slice(1000, 1100));
  expect((await figuresOf(restored)).requests).toBe(1100);

  truncateSync(file, statSync(file).size - 100);
  expect((await install().run(["restore", file])).stderr).toContain("no whole Erawatch backup");
});
