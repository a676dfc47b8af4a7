import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pool, query } from "@/lib/base/sql";
import { HOUR, MINUTE, SECOND, within } from "@/lib/base/time";
import { unsupportedVersion } from "@/lib/protocol/methods";
import {
  jsonLines,
  LEGACY,
  MODERN,
  newGateway,
  parse,
  play,
  recordsOf,
  START,
  script,
  V0326,
  V0618,
  V1125,
} from "@/lib/testing/kit";
import { naiveTraffic } from "@/lib/testing/naive-traffic";
import { appendSightings, settle } from "../append";
import { catchUp } from "./catch-up";

const MOVES = [
  (s) => s.discover(),
  (s) => s.discover().refused(400, unsupportedVersion(MODERN, LEGACY)),
  (s) => s.discover().refusedWith(-32020, "Header mismatch"),
  (s) => s.initialize(V1125),
  (s) => s.initialize(V0618),
  (s) => s.initialize(V1125, V0618),
  (s) => s.initialized(V1125),
  (s) => s.call(MODERN),
  (s) => s.call(MODERN).refused(400, unsupportedVersion(MODERN, LEGACY)),
  (s) => s.call(V1125),
  (s) => s.call(V0618),
  (s) => s.call(undefined),
  (s) => s.call(undefined).refused(400, unsupportedVersion(V0326, [V1125])),
];

/** Bursts of requests that crowd around the turns of a few hours, under shared tokens and callers. */
const burst = fc.record({
  at: fc
    .tuple(
      fc.constantFrom(1, 2, 3, 6, 24, 25),
      fc.constantFrom(-30 * MINUTE, -4 * MINUTE, -20 * SECOND, -2 * SECOND, 3 * SECOND, 3 * MINUTE),
    )
    .map(([hour, offset]) => START + hour * HOUR + offset),
  caller: fc.constantFrom("a", "a", "b"),
  token: fc.constantFrom(undefined, "1", "2"),
  app: fc.tuple(fc.constantFrom("alpha", "alpha", "beta"), fc.constantFrom("1", "2")),
  moves: fc.array(fc.constantFrom(...MOVES), { minLength: 1, maxLength: 4 }),
  every: fc.constantFrom(900, 14 * SECOND),
  latency: fc.constantFrom(30, 10 * MINUTE),
  sources: fc.constantFrom(
    ["cloudtrail", "spans"],
    ["cloudtrail", "application"],
    ["cloudtrail", "application", "spans", "waf"],
    ["waf"],
  ),
});

const callsOf = (bursts) =>
  bursts.flatMap(({ at, caller, token, app, moves, every, latency, sources }, i) =>
    play(
      moves.reduce((s, move) => move(s), script(...app)),
      { at: at + i * 3, every },
    ).map((call) => ({
      ...call,
      latency,
      sources,
      identity: { caller, tokenId: token && caller + token },
    })),
  );

const sizesToTry = fc.record({ slice: fc.constantFrom(1, 2, 5, 10_000), batch: fc.constantFrom(1, 20, 10_000) });

const storedRequests = (gateway) =>
  query(
    pool(),
    "SELECT request_id AS id, client, build, version, basis, working FROM request WHERE gateway = $1 ORDER BY 1",
    [gateway.id],
  );

test("any order, batching and repetition of records gives what a naive model gives", async () => {
  const delivery = fc.array(fc.tuple(fc.nat(5), fc.nat(12)), { minLength: 300, maxLength: 300 });
  const lists = fc.constantFrom(LEGACY, [...LEGACY, MODERN]);
  await fc.assert(
    fc.asyncProperty(
      fc.array(burst, { minLength: 3, maxLength: 22, size: "max" }),
      delivery,
      lists,
      sizesToTry,
      fc.nat(26 * HOUR),
      async (bursts, places, served, sizes, cut) => {
        const calls = callsOf(bursts);
        const records = calls.flatMap((call) => recordsOf([call], call.sources));
        const gateway = await newGateway(served);
        for (let batch = 0; batch <= 5; batch++) {
          const { requests } = await parse(
            jsonLines(records.filter((_, i) => places[i % places.length].includes(batch))),
          );
          await appendSightings(gateway.key, requests);
          if (batch === 5) await settle([gateway.key], false);
          await catchUp(gateway.key, sizes);
        }

        const model = naiveTraffic(calls, served);
        const stored = await storedRequests(gateway);
        const lone = model.loneWaf.map(({ requestId }) => requestId);
        expect(stored.filter(({ id }) => lone.includes(id)).map(({ working }) => working)).toEqual(
          lone.map(() => false),
        );
        expect(stored.filter(({ id }) => !lone.includes(id))).toEqual(
          model.requests
            .map(({ call, build = null, ...rest }) => ({ id: call.requestId, build, ...rest }))
            .sort((a, b) => (a.id < b.id ? -1 : 1)),
        );
        const findings = await query(pool(), "SELECT opened_at AS at, kind FROM finding WHERE gateway_key = $1", [
          gateway.key,
        ]);
        expect(findings.map(({ at, kind }) => `${at} ${kind}`).sort()).toEqual(model.findings);

        // Rollups agree too, for a range that ends anywhere.
        const range = { from: START + HOUR - 10 * SECOND, to: START + HOUR + cut };
        const summary = await gateway.summary(range);
        expect(summary.requests).toBe(
          [...model.requests.map(({ call }) => call), ...model.loneWaf].filter(({ time }) => within(time, range))
            .length,
        );
        expect(Object.values(summary.findings).reduce((a, b) => a + b, 0)).toBe(
          findings.filter(({ at }) => within(at, range)).length,
        );
        expect(await query(pool(), "SELECT FROM unfolded_block WHERE gateway_key = $1", [gateway.key])).toEqual([]);
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 40), endOnFailure: !process.env.SHRINK },
  );
}, 600_000);
