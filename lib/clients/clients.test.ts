import { expect, test } from "vitest";
import { HOUR } from "@/lib/base/time";
import { MODERN, newGateway, play, START, script, TESTER, uniqueName, V1125, withWorker } from "@/lib/testing/kit";
import { settle } from "@/lib/traffic/append";
import { declarationsOn, declare } from "./declarations";
import { edit, merge, split } from "./edit";
import { readClient } from "./read.sql";
import { MAX_CLIENTS_PER_GATEWAY } from "./resolve.sql";
import { clientTitle } from "./schemas";

withWorker();

const visit = (name, caller, hours = 1) =>
  play(script(name).initialize(V1125).call(V1125), { caller, at: START + hours * HOUR });

async function clientsOf(gateway) {
  await settle([gateway.key]);
  return Object.fromEntries((await gateway.summary()).clients.map((client) => [clientTitle(client), client]));
}

test("a shared name and no name are split by caller; neither name nor caller is unidentified", async () => {
  const gateway = await newGateway();
  const nameless = (caller) => play(script("x").call(V1125), { caller });
  await gateway.send([
    visit("mcp", "etl"),
    visit("mcp", "risk"),
    visit("Desk (via mcp-remote 1.0)", "p"),
    visit("Desk", "q"),
    nameless("cron"),
    nameless(null),
  ]);
  expect(Object.keys(await clientsOf(gateway)).sort()).toEqual([
    "Desk",
    "mcp (etl)",
    "mcp (risk)",
    "unidentified",
    "unnamed (cron)",
  ]);
});

test("renaming, merging and splitting change history, on every gateway", async () => {
  const [one, two] = [await newGateway(), await newGateway()];
  const [a, b] = [uniqueName("a"), uniqueName("b")];
  await one.send([visit(a, "x"), visit(a, "y", 30), visit(b, "z", 60)]);
  await two.send(visit(b, "z"));
  const before = await clientsOf(one);

  await edit(TESTER, before[a].id, { name: "Renamed" });
  await merge(TESTER, before[b].id, before[a].id);
  expect(await clientsOf(one)).toEqual({ Renamed: expect.objectContaining({ requests: 6 }) });
  expect(Object.keys(await clientsOf(two))).toEqual(["Renamed"]);
  expect((await readClient(before[b].id)).id).toBe(before[a].id);

  await split(TESTER, before[a].id, { name: b, caller: null });
  await split(TESTER, before[a].id, { name: a, caller: "y" });
  expect(Object.keys(await clientsOf(one)).sort()).toEqual(["Renamed", `${a} (y)`, b]);
  await split(TESTER, before[a].id, { name: a, caller: null, eachCaller: true });
  expect(Object.keys(await clientsOf(one)).sort()).toEqual([`${a} (x)`, `${a} (y)`, b]);
  await expect(split(TESTER, before[a].id, { name: b, caller: null })).rejects.toThrow(/no part of/);
});

test("one list declares known, renamed, shared and new names, and the later of two rows stands", async () => {
  const gateway = await newGateway();
  const [known, old, renamed, fresh, caller] = ["known", "old", "renamed", "fresh", "caller"].map(uniqueName);
  await gateway.send([visit(known, "x"), visit(old, "y")]);
  const before = await clientsOf(gateway);
  await edit(TESTER, before[old].id, { name: renamed });
  await declare(TESTER, { gateway: gateway.id, clients: [{ name: known, cadence: "daily" }] });
  const clients = [
    { name: fresh, owner: "first" },
    { name: known, cadence: "yearly" },
    { name: "mcp", caller },
    { name: renamed, owner: 'a, "b"' },
    { name: `${fresh} (via mcp-remote 1.0)`, owner: "second" },
  ];
  await declare(TESTER, { gateway: gateway.id, clients });
  const declared = (await declarationsOn(gateway.key)).filter((each) => each.gateway === gateway.id);
  expect(declared).toMatchObject([
    { name: fresh, owner: "second" },
    { clientId: before[known].id, cadence: "yearly" },
    { name: "mcp", caller },
    { clientId: before[old].id, owner: 'a, "b"' },
  ]);

  await gateway.send([visit(fresh, "z"), visit("mcp", caller)]);
  const after = await clientsOf(gateway);
  expect([after[fresh].id, after[`mcp (${caller})`].id]).toEqual([declared[0].clientId, declared[2].clientId]);
});

test("names past the cap are folded into one visible row", async () => {
  const gateway = await newGateway();
  const prefix = uniqueName("flood");
  const flood = Array.from({ length: MAX_CLIENTS_PER_GATEWAY + 40 }, (_, i) =>
    play(script(`${prefix}-${i}`.padEnd(300, "x")).call(MODERN)),
  );
  await gateway.send(flood, ["cloudtrail"]);
  const { requests, clients, clientCounts } = await gateway.summary();
  expect([requests, clients.length, clientCounts.all]).toEqual([flood.length, 1000, MAX_CLIENTS_PER_GATEWAY + 1]);
  expect(clients[0]).toMatchObject({ name: "(other clients)", requests: 40 });
  expect(clients[1].name).toHaveLength(120);
});
