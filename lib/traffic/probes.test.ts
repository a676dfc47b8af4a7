import { expect, test } from "vitest";
import { prisma } from "@/lib/base/prisma";
import { HOUR, SECOND } from "@/lib/base/time";
import { unsupportedVersion } from "@/lib/protocol/methods";
import { LEGACY, MODERN, newGateway, play, START, script, V0618, V1125, withWorker } from "@/lib/testing/kit";
import { settle } from "./append";
import { PROBE_NAME } from "./probe-name";
import { disregardRequests } from "./probes";
import { sources } from "./reads/sources";

withWorker();

const legacy = (s, version) => s.initialize(version).initialized(version).call(version);

async function disregard({ key }, calls) {
  const requests = calls.map(({ requestId, time }) => ({ id: requestId, at: time - 2 * SECOND }));
  await prisma().$transaction((tx) => disregardRequests(tx, key, requests));
  await settle([key]);
}

test.each(["before", "after"])("a probe that is reported %s its records counts nowhere", async (when) => {
  const gateway = await newGateway(LEGACY);
  const probe = play(legacy(script("any").discover().refused(400, unsupportedVersion(MODERN, LEGACY)), V1125));
  if (when === "before") await disregard(gateway, probe);
  await gateway.send(probe);
  if (when === "after") await disregard(gateway, probe);

  expect(await gateway.summary()).toMatchObject({ requests: 0, clients: [] });
  const seen = (await sources(gateway.id, gateway.range)).sources;
  expect(seen.filter(({ requests, ignored, lastAt }) => requests || ignored || lastAt)).toEqual([]);
});

test("a probe that names itself hides and heals nothing of a client with the same token", async () => {
  const gateway = await newGateway(LEGACY);
  const at = START + HOUR;
  const client = play(legacy(script("app"), V1125).call(V1125).call(V1125).refusedWith(-32020, "no"), {
    at,
    token: "shared",
    every: 40 * SECOND,
  });
  const probeAt = (time) =>
    play(legacy(script(PROBE_NAME), V0618), { at: time, token: "shared" }).map((call) => ({
      ...call,
      headers: { ...call.headers, "user-agent": `${PROBE_NAME}/1.0.0` },
    }));
  await gateway.send([client, probeAt(at + 90 * SECOND), probeAt(at + 170 * SECOND)], ["cloudtrail"]);

  const { clients, faults } = await gateway.summary();
  expect(clients).toMatchObject([{ name: "app", requests: 5, workingCalls: { [V1125]: 2 } }]);
  expect(faults).toEqual({ "-32020": { count: 1, followed: 1, recovered: 0 } });
});
