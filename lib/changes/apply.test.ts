import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  BedrockAgentCoreControlClient,
  GetGatewayCommand,
  UpdateGatewayCommand,
} from "@aws-sdk/client-bedrock-agentcore-control";
import { describe, expect, test } from "vitest";
import { listEntries } from "@/lib/audit/read.sql";
import { prisma } from "@/lib/base/prisma";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { listAwsGateways } from "@/lib/gateways/aws/control-plane";
import { configure } from "@/lib/gateways/connect";
import { register } from "@/lib/gateways/register";
import { unsupportedVersion } from "@/lib/protocol/methods";
import { CLIENT_OPTIONS, visit } from "@/lib/simulator/fleet";
import { REGION } from "@/lib/simulator/records";
import { LEGACY, MODERN, newGateway, play, script, TESTER, V0326, V0618, V1125 } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { goBack, historyOf } from "./history";
import { instructionsFor } from "./instructions";
import { cancel } from "./propose";
import { reviewOf, schedule } from "./review";
import { tend } from "./tend";

const world = withSimulator();
const BOTH = [...LEGACY, MODERN];
const listOf = (gateway) => gateway.live().protocolConfiguration.mcp.supportedVersions;
const backTo = async (gateway, versions, actor = world.operator) =>
  goBack(actor, gateway.id, {
    revisionId: (await historyOf(gateway.id)).find((each) => each.supportedVersions.join() === versions.join()).id,
    reason: "A test",
  });

/** As someone would with the AWS SDK alone. */
async function updateOutside(gateway, supportedVersions) {
  const client = new BedrockAgentCoreControlClient();
  const current = await client.send(new GetGatewayCommand({ gatewayIdentifier: gateway.id }));
  await client.send(
    new UpdateGatewayCommand({
      ...current,
      gatewayIdentifier: gateway.id,
      protocolConfiguration: { mcp: { supportedVersions } },
    }),
  );
}

test("a change and its rollback alter nothing but the list, not even fields that the SDK does not know", async () => {
  const gateway = await world.gateway();
  world.fault({ unknownField: true });
  const original = gateway.live();
  expect(original).toMatchObject({
    auditConfiguration: {},
    policyEngineConfiguration: {},
    protocolConfiguration: { mcp: { toolListOrder: "STABLE", sessionConfiguration: {} } },
  });
  const pinned = { name: "pinned", build: "1", caller: "p", options: CLIENT_OPTIONS.pinned };
  await expect(visit(gateway.url, pinned)).rejects.toThrow();

  const change = await world.scheduled(gateway, BOTH);
  const announced = JSON.parse((await instructionsFor(change.id)).text.replace(/^PUT .*/, ""));
  expect(await world.until(gateway, change, "watching")).toMatchObject({ alarm: [] });
  expect(world.updatesOf(gateway)).toEqual([announced]);
  const mcp = { ...original.protocolConfiguration.mcp, supportedVersions: BOTH };
  expect(gateway.live()).toEqual({ ...original, protocolConfiguration: { mcp }, updatedAt: expect.any(String) });
  expect(await visit(gateway.url, pinned)).toBe(MODERN);

  await world.until(gateway, await backTo(gateway, LEGACY), "watching");
  expect(gateway.live()).toEqual({ ...original, updatedAt: expect.any(String) });
  expect((await world.read(change)).watch.result).toBe("inconclusive");
  expect((await historyOf(gateway.id)).map(({ origin, by }) => [origin, by])).toEqual([
    ["change", world.operator.name],
    ["change", world.operator.name],
    ["connected", TESTER.name],
  ]);
});

describe("the simulator, through the plain SDK", () => {
  test("resets what is left out, refuses while busy, and keeps names fixed", async () => {
    const gateway = await world.gateway({ history: false });
    const { name, roleArn, authorizerType, protocolType } = gateway.live();
    const update = (more) =>
      new BedrockAgentCoreControlClient().send(
        new UpdateGatewayCommand({
          gatewayIdentifier: gateway.id,
          name,
          roleArn,
          authorizerType,
          protocolType,
          ...more,
        }),
      );
    await expect(update({ name: "other" })).rejects.toThrow("Name cannot be updated");
    world.fault({ updateMs: 300 });
    expect(await update()).toMatchObject({ status: "UPDATING", $metadata: { httpStatusCode: 202 } });
    await expect(update()).rejects.toMatchObject({
      name: "ValidationException",
      message: expect.stringContaining("Updating state"),
    });
    await expect.poll(() => gateway.live().status).toBe("READY");
    expect(gateway.live().policyEngineConfiguration).toBeUndefined();
  });

  test("lists gateways in pages", async () => {
    for (let i = 0; i < 25; i++) world.aws.addGateway(`many${i}-0123456789`, LEGACY);
    expect((await listAwsGateways({ region: REGION, roleArn: null })).map(({ id }) => id)).toEqual([
      ...world.aws.state.gateways.keys(),
    ]);
  });
});

describe("when AWS misbehaves", () => {
  test("throttling only delays it", async () => {
    const gateway = await world.gateway();
    const change = await world.scheduled(gateway, BOTH);
    let puts = 0;
    world.aws.intercept = (request, proceed) => {
      if (request.method === "PUT" && puts++ === 0) world.fault({ throttle: 3 });
      return proceed();
    };
    await world.until(gateway, change, "watching");
    expect([puts, world.updatesOf(gateway).length]).toEqual([2, 1]);
  });

  test("a lost reply is settled by reading, not by writing again", async () => {
    const gateway = await world.gateway();
    world.fault({ loseReply: 1 });
    await world.until(gateway, await world.scheduled(gateway, BOTH), "watching");
    expect([world.aws.state.faults.loseReply, world.updatesOf(gateway).length]).toEqual([0, 1]);
  });

  test("a failed update fails the change, with AWS's reason", async () => {
    const gateway = await world.gateway();
    world.fault({ failUpdate: 1 });
    expect((await world.until(gateway, await world.scheduled(gateway, BOTH), "failed")).note).toMatch(
      /UPDATE_UNSUCCESSFUL.*told to fail/,
    );
    expect(await historyOf(gateway.id)).toHaveLength(1);
  });

  test("a rollback that is refused says so loudly, and the next approver learns of it", async () => {
    const gateway = await world.gateway();
    await world.until(gateway, await world.scheduled(gateway, [V0326, V1125]), "watching");
    world.fault({ refuseAdding: true });
    const undo = await world.until(gateway, await backTo(gateway, LEGACY), "failed");
    expect(undo.note).toMatch(/^The rollback failed.*cannot be added/);
    expect((await listEntries({ subject: `change:${undo.id}` })).entries[0].action).toBe("change.failRollback");
    expect((await reviewOf((await world.propose(gateway, [V1125])).id)).adding).toBe("refused");
  });

  test("any other difference afterwards raises an alarm", async () => {
    const gateway = await world.gateway();
    world.fault({ dropPolicyEngine: true });
    expect((await world.until(gateway, await world.scheduled(gateway, BOTH), "watching")).alarm).toEqual([
      "policyEngineConfiguration",
    ]);
  });
});

describe("exactly once", () => {
  test("of two changes applied at once by several workers, one is sent and the other goes stale", async () => {
    const gateway = await world.gateway();
    const changes = [await world.scheduled(gateway, BOTH), await world.scheduled(gateway, [V0326, V1125])];
    const states = async () => {
      await Promise.all([1, 2, 3, 4].map(() => tend(gateway.key)));
      return (await Promise.all(changes.map(world.read))).map(({ state }) => state);
    };
    await expect.poll(states, { timeout: 20_000 }).toEqual(["watching", "stale"]);
    expect(world.updatesOf(gateway)).toHaveLength(1);
  });

  test.each([
    ["reading before the write", "scheduled", "GET", false],
    ["the write, before AWS gets it", "applying", "PUT", false],
    ["the write, after AWS gets it", "applying", "PUT", true],
    ["reading back", "applying", "GET", true],
  ])("a worker that is killed during %s", async (_, state, method, reachesAws) => {
    const gateway = await world.gateway();
    const change = await world.scheduled(gateway, BOTH);
    const worker = spawn(process.execPath, ["dist/thread.mjs"], { stdio: "inherit" });
    world.aws.intercept = async (request, proceed) => {
      if (request.method !== method || (await world.read(change)).state !== state) return proceed();
      if (reachesAws) await proceed();
      worker.kill("SIGKILL");
      return Response.error();
    };
    expect((await once(worker, "exit"))[1]).toBe("SIGKILL");
    world.aws.intercept = undefined;
    expect((await world.read(change)).state).toBe(state);

    // Spares the test the half minute in which a lost request might still arrive.
    await prisma().change.updateMany({
      where: { id: change.id, state: "applying" },
      data: { sentAt: new Date(Date.now() - MINUTE) },
    });
    await world.until(gateway, change, "watching");
    expect([
      world.updatesOf(gateway).length,
      listOf(gateway),
      (await historyOf(gateway.id)).map(({ origin }) => origin),
    ]).toEqual([1, BOTH, ["change", "connected"]]);
  });

  test("a change that is withdrawn while the gateway is being read is not sent", async () => {
    const gateway = await world.gateway();
    await tend(gateway.key);
    const change = await world.scheduled(gateway, BOTH);
    await prisma().gateway.update({ where: { id: gateway.id }, data: { checkedAt: new Date(Date.now() + HOUR) } });
    world.aws.intercept = (_, proceed) => cancel(world.operator, change.id).then(proceed);
    await world.until(gateway, change, "cancelled");
    expect(world.updatesOf(gateway)).toEqual([]);
  });
});

describe("just before applying", () => {
  test("a set time is waited for", async () => {
    const gateway = await world.gateway();
    const at = Date.now() + 1500;
    const change = await schedule(world.operator, (await world.approve(await world.propose(gateway, BOTH))).id, at);
    expect(Date.parse((await world.until(gateway, change, "watching")).appliedAt)).toBeGreaterThanOrEqual(at);
  });

  test("a worse verdict stops it and withdraws the approval", async () => {
    const gateway = await world.gateway();
    const change = await world.scheduled(gateway, [V0326, V1125]);
    await gateway.send(play(script("month-end").initialize(V0618).call(V0618), { at: Date.now() - MINUTE }));
    expect(await world.until(gateway, change, "proposed")).toMatchObject({
      approval: null,
      note: expect.stringContaining("month-end used 2025-06-18"),
    });
    expect(world.updatesOf(gateway)).toEqual([]);
  });

  test("a read-only gateway is not written to", async () => {
    const gateway = await world.gateway();
    const change = await world.scheduled(gateway, BOTH);
    await configure(TESTER, gateway.id, { writesAllowed: false });
    await expect(schedule(world.operator, change.id)).rejects.toThrow(/read-only/);
    await world.until(gateway, change, "failed");
    expect(world.updatesOf(gateway)).toEqual([]);
  });

  test("drift becomes a revision and makes it stale, even if it has not been noticed yet", async () => {
    const gateway = await world.gateway();
    const change = await world.scheduled(gateway, BOTH);
    await prisma().gateway.update({ where: { id: gateway.id }, data: { checkedAt: new Date(Date.now() + HOUR) } });
    await updateOutside(gateway, [V1125]);
    await world.until(gateway, change, "stale");
    expect([listOf(gateway), (await historyOf(gateway.id))[0]]).toMatchObject([[V1125], { origin: "drift", by: null }]);

    await gateway.upload(world.aws.state.logGroups.get("aws-cloudtrail-logs").at(-1).message);
    expect((await historyOf(gateway.id))[0].by).toMatch(/assumed-role\/simulated/);
  });
});

describe("the watch", () => {
  const criteria = (more = {}) => ({ criteria: { watchMinutes: 0.05, ...more } });
  const refused = (name, caller) =>
    play(
      script(name)
        .initialize(V1125)
        .call(V1125)
        .refused(400, unsupportedVersion(V1125, [MODERN])),
      { at: Date.now(), every: 5, caller },
    );
  const working = () =>
    play(script("regular").initialize(V1125).call(V1125), { at: Date.now(), every: 5, caller: "regular" });

  test("is inconclusive without fresh data", async () => {
    const gateway = await world.gateway();
    expect((await world.until(gateway, await world.scheduled(gateway, BOTH, criteria()), "done")).watch.result).toBe(
      "inconclusive",
    );
  });

  test("is healthy although a stranger and a waived client are blocked", async () => {
    const gateway = await world.gateway();
    await gateway.send(
      play(script("doomed").initialize(V0618).call(V0618), { at: Date.now() - HOUR, caller: "doomed" }),
    );
    const { id } = (await gateway.summary()).clients.find(({ name }) => name === "doomed");
    const waivers = [{ key: `client:${id}`, reason: "Being shut down", expiresAt: iso(Date.now() + DAY) }];
    const change = await world.until(
      gateway,
      await world.scheduled(gateway, [V0326, V1125], { ...criteria(), waivers }),
      "watching",
    );
    await gateway.send([working(), refused("doomed", "doomed"), refused("regular", "stranger")]);
    expect((await world.until(gateway, change, "done")).watch).toMatchObject({
      result: "healthy",
      blocked: [],
      after: { requests: 2, refused: 0 },
    });
  });

  test.each([
    [true, LEGACY],
    [false, BOTH],
  ])("fails when a working caller is blocked; automatic rollback: %s", async (autoRollback, endsWith) => {
    const gateway = await world.gateway();
    const change = await world.until(
      gateway,
      await world.scheduled(gateway, BOTH, criteria({ watchMinutes: 10, autoRollback })),
      "watching",
    );
    await gateway.send(refused("regular", "regular"));
    expect((await world.until(gateway, change, "done")).watch).toMatchObject({
      result: "failed",
      blocked: [{ name: "regular" }],
    });
    if (autoRollback) await world.until(gateway, { id: change.id + 1 }, "watching");
    await tend(gateway.key);
    expect(listOf(gateway)).toEqual(endsWith);
  });

  test("once it is over, only a rollback that restores versions is one step", async () => {
    const gateway = await world.gateway();
    await world.until(gateway, await world.scheduled(gateway, BOTH, criteria()), "done");
    expect(await backTo(gateway, LEGACY)).toMatchObject({ state: "proposed", isUndo: false });
    await updateOutside(gateway, [V1125]);
    await expect.poll(() => tend(gateway.key).then(() => historyOf(gateway.id))).toHaveLength(3);
    expect(await backTo(gateway, LEGACY)).toMatchObject({ state: "scheduled", isUndo: true });
  });

  test("history that was only declared gives no way around the review", async () => {
    const gateway = await world.gateway();
    await register(world.operator, {
      id: gateway.id,
      history: [{ since: Date.now() - 90 * DAY, supportedVersions: BOTH }],
    });
    expect((await backTo(gateway, BOTH)).state).toBe("proposed");
    await expect(
      register(world.operator, { id: gateway.id, history: [{ since: Date.now(), supportedVersions: BOTH }] }),
    ).rejects.toThrow(/read from AWS/);
  });
});

describe("a gateway that something else writes", () => {
  test("Terraform gets a snippet, and the change is confirmed when the list is seen", async () => {
    const gateway = await world.gateway();
    await configure(TESTER, gateway.id, { managedBy: "terraform", writesAllowed: false });
    const change = await world.until(gateway, await world.scheduled(gateway, BOTH), "handedOver");
    expect((await instructionsFor(change.id)).text).toContain(`supported_versions = ["${BOTH.join('", "')}"]`);
    await updateOutside(gateway, BOTH);
    await world.until(gateway, change, "watching");
    expect((await historyOf(gateway.id))[0]).toMatchObject({ origin: "change", changeId: change.id });
  });

  test("with the manual driver, it is confirmed when the list is declared", async () => {
    const gateway = await newGateway(LEGACY);
    const approved = await world.approve(await world.propose(gateway, BOTH), world.admin, { override: true });
    const change = await world.until(gateway, await schedule(world.operator, approved.id), "handedOver");
    await register(world.operator, { id: gateway.id, history: [{ since: Date.now(), supportedVersions: BOTH }] });
    expect((await world.until(gateway, change, "watching")).appliedAt).not.toBeNull();
  });
});
