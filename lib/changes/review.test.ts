import { expect, test, vi } from "vitest";
import { listEntries } from "@/lib/audit/read.sql";
import { DAY, iso, MINUTE } from "@/lib/base/time";
import { configure } from "@/lib/gateways/connect";
import { LEGACY, MODERN, newGateway, play, script, TESTER, V0326, V0618, V1125 } from "@/lib/testing/kit";
import { withSimulator } from "@/lib/testing/simulated";
import { worsenings } from "./gate";
import { guideFor } from "./guide";
import { revise } from "./propose";
import { reject, reviewOf, schedule } from "./review";
import { proposeChange } from "./schemas";
import { tasksIn, worklistCsv } from "./worklist";

const world = withSimulator();
const BOTH = [...LEGACY, MODERN];
const proposal = (supportedVersions, more = {}) =>
  proposeChange.body.parse({ supportedVersions, reason: "Edited", ...more });

test("an empty list, an unknown version and the current list are refused with the reason", async () => {
  const gateway = await world.gateway();
  expect(() => proposal([])).toThrow(/refuse every client/);
  await expect(world.propose(gateway, [V1125, "2026-07-29"])).rejects.toThrow(/2026-07-29 is no version/);
  await expect(world.propose(gateway, LEGACY.toReversed())).rejects.toThrow(/exactly this list/);
  await expect(world.propose(await newGateway(), BOTH)).rejects.toThrow(/not on record/);
});

test("on PGlite, a change first asks for PostgreSQL", async () => {
  const gateway = await world.gateway();
  vi.stubEnv("ERAWATCH_DATABASE_IS_VOLATILE", "true");
  await expect(world.propose(gateway, BOTH).finally(vi.unstubAllEnvs)).rejects.toThrow(/apt install postgresql/);
});

test("neither an author, an editor nor a token without an owner can review; an edit withdraws the approval", async () => {
  const change = await world.propose(await world.gateway(), BOTH);
  await expect(schedule(world.operator, change.id)).rejects.toThrow(/is proposed/);
  await expect(world.approve(change, world.operator)).rejects.toThrow(/neither wrote nor edited/);
  await expect(world.approve(change, { id: "local", name: "Local", role: "admin" })).rejects.toThrow(/needs a person/);
  expect((await world.approve(change)).approval).toMatchObject({
    byName: world.approver.name,
    verdict: { verdict: "safe" },
  });

  expect(await revise(world.approver, change.id, proposal(BOTH))).toMatchObject({ state: "proposed", approval: null });
  await expect(world.approve(change)).rejects.toThrow(/neither wrote nor edited/);
  expect(await reject(world.admin, change.id, "Not this week")).toMatchObject({
    state: "rejected",
    note: expect.stringContaining("Not this week"),
  });
});

test("an approval is for what was seen", async () => {
  const gateway = await world.gateway();
  const change = await world.propose(gateway, [V0326, V1125]);
  const beforeEdit = await reviewOf(change.id);
  await revise(world.operator, change.id, proposal([V1125]));
  await expect(world.approve(change, world.approver, { digest: beforeEdit.digest })).rejects.toThrow(
    /no longer what you saw/,
  );

  const { digest } = await reviewOf(change.id);
  await gateway.send(play(script("late").initialize(V0618).call(V0618), { at: Date.now() - MINUTE }));
  await expect(world.approve(change, world.admin, { digest, override: true })).rejects.toThrow(
    /no longer what you saw/,
  );
});

test("an unsafe change needs a waiver that has not expired, and a removal an acknowledgement", async () => {
  const change = await world.propose(await world.gateway(), [V0618]);
  await expect(world.approve(change)).rejects.toThrow(/unsafe.*no waiver.*regular used 2025-11-25/);
  const { unwaived, verdict } = await reviewOf(change.id);
  await revise(
    world.operator,
    change.id,
    proposal([V0618], {
      waivers: [{ key: unwaived[0], reason: "Agreed with its owner", expiresAt: iso(Date.now() + DAY) }],
    }),
  );
  await expect(world.approve(change, world.approver, { acknowledgeRemoval: false })).rejects.toThrow(
    /add a removed version back/,
  );
  const approved = await world.approve(change);
  expect(worsenings(approved, verdict, Date.now())).toEqual([]);
  expect(worsenings(approved, verdict, Date.now() + 2 * DAY)).toEqual([expect.stringContaining("waiver has expired")]);
});

test("only an admin can override, and the audit log says so", async () => {
  const change = await world.propose(await world.gateway(), [V0618]);
  await expect(world.approve(change, world.approver, { override: true })).rejects.toThrow(/Only an admin/);
  await world.approve(change, world.admin, { override: true, comment: "An incident" });
  expect((await listEntries({ subject: `change:${change.id}` })).entries[0]).toMatchObject({
    action: "change.override",
    detail: { comment: "An incident" },
  });
});

test("the approver sees a setting that hides gaps", async () => {
  const gateway = await world.gateway({ history: false });
  await gateway.send(
    Array.from({ length: 36 }, (_, days) =>
      play(script("daily").call(V1125), { at: Date.now() - days * DAY - MINUTE }),
    ),
  );
  const change = await world.propose(gateway, BOTH);
  expect((await reviewOf(change.id)).verdict.verdict).toBe("unknown");
  await configure(TESTER, gateway.id, { quietHours: 25 });
  expect((await reviewOf(change.id)).verdict).toMatchObject({
    verdict: "safe",
    adjustments: [expect.stringContaining("25 hours")],
  });
});

test("the guide names the next step, and the worklist keeps names from being formulas", async () => {
  const gateway = await world.gateway();
  await gateway.send(play(script("=HYPERLINK(1)").initialize(V0618).call(V0618), { at: Date.now() - 10 * DAY }));
  const { stages, versions } = await guideFor(gateway.id);
  expect(stages.find(({ isDone }) => !isDone).title).toBe("Serve both eras");
  expect(versions.map(({ verdict }) => verdict)).toEqual(["safe", "unsafe", "unsafe"]);
  const { verdict } = await reviewOf((await world.propose(gateway, [V1125])).id);
  expect(worklistCsv(tasksIn([{ id: gateway.id, ...verdict }]))).toContain(
    `,'=HYPERLINK(1),,${gateway.id},2025-06-18,`,
  );
});
