import { afterAll, afterEach, beforeAll, expect, vi } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR } from "@/lib/base/time";
import { propose } from "@/lib/changes/propose";
import { approve, reviewOf, schedule } from "@/lib/changes/review";
import { proposeChange } from "@/lib/changes/schemas";
import { findChange, toChange } from "@/lib/changes/store";
import { tend } from "@/lib/changes/tend";
import { configure, connect } from "@/lib/gateways/connect";
import { REGION } from "@/lib/simulator/records";
import { pointAwsAt, startSimulator } from "@/lib/simulator/simulator";
import { vouch } from "@/lib/traffic/coverage.sql";
import { LEGACY, newGateway, play, script, TESTER, V1125, withWorker } from "./kit";
import { newUser } from "./people";

/** A simulator that the real AWS SDK talks to, and the people and steps of a change. */
export function withSimulator() {
  const world = {};
  withWorker();
  beforeAll(async () => {
    world.aws = await startSimulator();
    world.aws.setFaults({ updateMs: 30 });
    pointAwsAt(world.aws);
    Object.assign(process.env, { ERAWATCH_POLL_SECONDS: "0.1", ERAWATCH_LATE_RECORD_SECONDS: "0" });
    for (const role of ["operator", "approver", "admin"]) world[role] = await newUser(role);
  });
  afterEach(async () => {
    world.aws.intercept = undefined;
    world.aws.setFaults({ updateMs: 30 });
    await prisma().change.updateMany({ data: { state: "cancelled" } });
    await prisma().logSource.deleteMany();
    await prisma().gateway.updateMany({ data: { driver: "manual" } });
  });
  afterAll(() => world.aws.stop());

  return Object.assign(world, {
    fault: (faults) => world.aws.setFaults({ updateMs: 30, ...faults }),

    /** Connected and writable. With `history`, one client works on 2025-11-25 and the logs have no gap. */
    async gateway({ history = true, versions = LEGACY } = {}) {
      const gateway = await newGateway();
      const url = world.aws.addGateway(gateway.id, versions, Date.now() - 50 * DAY);
      await connect(TESTER, gateway.id, { region: REGION, roleArn: null, writeRoleArn: null });
      await configure(TESTER, gateway.id, { writesAllowed: true });
      if (history) {
        await gateway.send(
          play(script("regular").initialize(V1125).call(V1125), { at: Date.now() - HOUR, caller: "regular" }),
        );
        await vouch(pool(), gateway.key, "test", { from: Date.now() - 50 * DAY, to: Date.now() + DAY });
      }
      return { ...gateway, url, live: () => structuredClone(world.aws.state.gateways.get(gateway.id)) };
    },

    propose: (gateway, supportedVersions, more = {}) =>
      propose(world.operator, gateway.id, proposeChange.body.parse({ supportedVersions, reason: "A test", ...more })),

    approve: async ({ id }, actor = world.approver, more = {}) =>
      approve(actor, id, {
        digest: (await reviewOf(id)).digest,
        comment: "Fine",
        acknowledgeRemoval: true,
        override: false,
        ...more,
      }),

    async scheduled(gateway, versions, more = {}) {
      const change = await world.approve(await world.propose(gateway, versions, more));
      return schedule(world.operator, change.id);
    },

    read: async ({ id }) => toChange(await findChange(id)),

    /** Does the worker's part until the change is in that state. */
    async until(gateway, change, state) {
      const hasArrived = async () => {
        await tend(gateway.key);
        expect((await world.read(change)).state).toBe(state);
      };
      await vi.waitFor(hasArrived, { timeout: 30_000, interval: 30 });
      return world.read(change);
    },

    updatesOf: ({ id }) => world.aws.state.updates.filter(({ name }) => name === id.replace(/-[^-]+$/, "")),
  });
}
