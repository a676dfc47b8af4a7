import { afterEach, expect, test, vi } from "vitest";
import { pool, query } from "@/lib/base/sql";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { merge } from "@/lib/clients/edit";
import { findGateway } from "@/lib/gateways/find";
import { register } from "@/lib/gateways/register";
import { unsupportedVersion } from "@/lib/protocol/methods";
import {
  LEGACY,
  MODERN,
  newGateway,
  play,
  START,
  script,
  TESTER,
  uniqueName,
  V1125,
  withWorker,
} from "@/lib/testing/kit";
import { settle } from "../append";
import { vouch, vouchedRanges } from "../coverage.sql";
import { statusOf } from "../reads/gateways";
import { findRequests } from "../reads/requests";
import { gatewaysPastRetention, retireRequests } from "./retire";

withWorker();
afterEach(() => vi.unstubAllEnvs());

const [OLD, RECENT] = [START + HOUR, START + 50 * DAY];
const visit = (name, at, token = uniqueName("token")) =>
  play(script(name).discover().refused(400, unsupportedVersion(MODERN, LEGACY)).initialize(V1125).call(V1125), {
    at,
    token,
  });

async function keepThirtyDays({ key }) {
  vi.stubEnv("ERAWATCH_RETENTION_DAYS", "30");
  expect(await gatewaysPastRetention()).not.toContain(key);
  await pool().query("UPDATE slice SET folded_at = now() - interval '2 hours' WHERE gateway_key = $1", [key]);
  while ((await gatewaysPastRetention()).includes(key)) await retireRequests(key);
}

test("nothing is deleted by default", async () => {
  const gateway = await newGateway(LEGACY);
  await gateway.send(visit("app", OLD));
  expect([await gatewaysPastRetention(), await retireRequests(gateway.key)]).toEqual([[], false]);
  expect((await findRequests(gateway.id, { ...gateway.range, limit: 9 })).requests).toHaveLength(3);
});

test("figures outlive their requests, and neither a late record nor a revision wipes them", async () => {
  const gateway = await newGateway(LEGACY);
  const old = visit("app", OLD);
  await gateway.send([old, visit("app", OLD + 3 * DAY), visit("app", RECENT)]);
  const before = await gateway.summary();
  expect(before).toMatchObject({ requests: 9, findings: { fallback: 3 } });

  await keepThirtyDays(gateway);
  await gateway.send([old.slice(0, 1), visit("late", OLD + MINUTE)]);
  await register(TESTER, { id: gateway.id, history: [{ since: START - DAY, supportedVersions: [V1125] }] });
  await settle([gateway.key]);

  expect(await gateway.summary()).toEqual(before);
  expect((await statusOf(await findGateway(gateway.id))).firstAt).toBe(iso(OLD));
  expect((await gateway.summary({ from: OLD + MINUTE, to: OLD + 2 * MINUTE })).requests).toBe(3);
  expect((await findRequests(gateway.id, { ...gateway.range, limit: 9 })).requests).toHaveLength(3);
  expect((await findRequests(gateway.id, { id: old[0].requestId, limit: 9 })).requests).toEqual([]);
  const kept = await query(pool(), "SELECT FROM segment WHERE gateway_key = $1 AND slice < $2", [
    gateway.key,
    new Date(OLD + DAY),
  ]);
  expect(kept).toEqual([]);
});

test("a connection that is still in use keeps its handshake", async () => {
  const gateway = await newGateway(LEGACY);
  const call = (at) => play(script("app").call(V1125), { at, token: "lasting" });
  await gateway.send([visit("app", OLD, "lasting"), visit("app", OLD + 3 * DAY), call(RECENT)], ["cloudtrail"]);
  await keepThirtyDays(gateway);
  await gateway.send(call(RECENT + MINUTE), ["cloudtrail"]);
  expect((await gateway.summary()).clients).toMatchObject([{ name: "app", workingCalls: { [V1125]: 4 } }]);
});

test("a merge reaches the frozen figures", async () => {
  const gateway = await newGateway(LEGACY);
  await gateway.send([visit(uniqueName("a"), OLD), visit(uniqueName("b"), OLD + MINUTE)]);
  await keepThirtyDays(gateway);
  const [one, other] = (await gateway.summary()).clients;
  await merge(TESTER, other.id, one.id);
  await settle([gateway.key]);
  expect((await gateway.summary()).clients).toMatchObject([{ id: one.id, requests: 6, findings: { fallback: 2 } }]);
});

test("nothing new vouches for a frozen time, whose records are dropped", async () => {
  const gateway = await newGateway(LEGACY);
  await gateway.send(visit("app", OLD));
  await vouch(pool(), gateway.key, "poller", { from: START, to: RECENT });
  await keepThirtyDays(gateway);
  await vouch(pool(), gateway.key, "poller", { from: START, to: RECENT + DAY });
  await vouch(pool(), gateway.key, "upload", { from: START, to: RECENT + 2 * DAY });
  const ranges = await vouchedRanges(pool(), gateway.key, gateway.range);
  expect(ranges.sort((a, b) => a.to - b.to)).toEqual([
    { from: START, to: RECENT + DAY },
    { from: OLD + DAY, to: RECENT + 2 * DAY },
  ]);
});
