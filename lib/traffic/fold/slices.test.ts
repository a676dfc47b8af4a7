import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pool, query } from "@/lib/base/sql";
import { DAY, floorTo, HOUR, MINUTE, SECOND } from "@/lib/base/time";
import { LEGACY, MODERN, newGateway, START, V0618, V1125 } from "@/lib/testing/kit";
import { appendSightings, settle } from "../append";
import { readFolded } from "../blocks/read.sql";
import { connectionsById } from "../connections/segments.sql";
import { findRequests } from "../reads/requests";
import { countRequests, REQUEST_DIMENSIONS } from "../rollups/dimensions";
import { readCells } from "../rollups/read";
import { Tally } from "../rollups/tally";
import { SOURCE_KINDS } from "../source-kinds";
import { catchUp } from "./catch-up";

/* What the naive model leaves out (sessions, whole seconds, retries, rollups) is compared with a fold of everything at once. */

const { cloudtrail, spans, waf, otel } = SOURCE_KINDS;
const discover = { method: "server/discover", metaVersion: MODERN };
const handshake = (answered) => ({ method: "initialize", asked: V1125, answered, status: 200 });
const call = { method: "tools/call", tool: "a", status: 200, bodySeen: true };
const FACTS = [
  { ...discover, status: 200 },
  { ...discover, status: 400, code: -32020 },
  { ...discover, status: 400, code: -32022, supported: LEGACY },
  handshake(V1125),
  handshake(V1125),
  handshake(V0618),
  { method: "notifications/initialized", status: 202 },
  call,
  call,
  { ...call, header: "" },
  { ...call, metaVersion: MODERN },
  { ...call, metaVersion: MODERN, status: 400, code: -32020 },
  { ...call, tool: "b", status: 400, code: -32022, refusedVersion: V1125 },
  { ...call, status: 401 },
  { verb: "GET", status: 200 },
];

const place = fc.tuple(fc.nat(4), fc.nat(12));
const request = fc.record({
  time: fc
    .tuple(
      fc.constantFrom(0, 0, 0, 25 * SECOND, -290 * SECOND, 290 * SECOND, -57 * MINUTE, 59 * MINUTE, 3 * HOUR),
      fc.integer({ min: -12 * SECOND, max: 12 * SECOND }),
    )
    .map(([near, offset]) => START + DAY + near + offset),
  facts: fc.constantFrom(...FACTS),
  sender: fc.record({
    caller: fc.constantFrom("a", "a", "a", "b", undefined),
    token: fc.constantFrom(undefined, undefined, "1", "2"),
    session: fc.constantFrom(undefined, undefined, "s", "t"),
    name: fc.constantFrom(undefined, "alpha", "alpha", "beta"),
    build: fc.constantFrom("1", "1", "2"),
  }),
  source: fc.constantFrom(cloudtrail, cloudtrail, cloudtrail, cloudtrail, cloudtrail, waf, otel),
  /** A second record, with a precise clock, this much later. */
  second: fc.constantFrom(undefined, 0, -3 * SECOND, 11 * MINUTE),
  places: fc.tuple(place, place),
});

const recordsOf = ({ time, facts, sender, source, second, places }, i) => {
  const common = { requestId: `r${i}`, traceId: null, durationMs: null };
  const coarse = source === cloudtrail;
  const first = {
    time: coarse ? floorTo(time, SECOND) : time,
    coarse,
    sender,
    facts: { ...facts, sources: source.bit },
  };
  const other = { time: time + second, coarse: false, sender: {}, facts: { sources: spans.bit } };
  return (second === undefined ? [first] : [first, other]).map((record, n) => ({
    sighting: { ...common, ...record },
    batches: places[n],
  }));
};

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const summed = (cells) => sorted(new Tally().addAll(cells).cells);

async function everything({ key, range }, part) {
  const rowsOf = async (table) =>
    sorted(
      (await query(pool(), `SELECT * FROM ${table} WHERE gateway_key = $1`, [key])).map(
        ({ gateway_key, ...row }) => row,
      ),
    );
  const requests = await readFolded(pool(), key, range);
  const ids = await query(pool(), "SELECT connection_id AS id FROM segment WHERE gateway_key = $1", [key]);
  const cellsIn = async (range) =>
    Object.entries(await readCells(key, [...REQUEST_DIMENSIONS, "finding"], range)).map(([, cells]) => summed(cells));
  return {
    requests: sorted(requests.map(({ sighting, attribution }) => [sighting.requestId, sighting.time, attribution])),
    connections: await connectionsById(
      pool(),
      key,
      ids.map(({ id }) => id),
    ),
    findings: await rowsOf("finding"),
    hours: await rowsOf("connection_hour"),
    answers: await rowsOf("answer"),
    firstUses: await rowsOf("first_use"),
    cells: await cellsIn(range),
    cellsOfPart: await cellsIn(part),
  };
}

test("where slices are cut, and when records come, changes nothing", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(request, { minLength: 4, maxLength: 50, size: "max" }),
      fc.constantFrom(undefined, [...LEGACY, MODERN]),
      fc.record({ slice: fc.constantFrom(1, 1, 2, 6), batch: fc.constantFrom(1, 1, 10, 10_000) }),
      fc.tuple(fc.nat(20 * SECOND), fc.nat(40 * SECOND)),
      async (requests, served, sizes, [before, length]) => {
        const records = requests.flatMap(recordsOf);
        const [atOnce, piecemeal] = [await newGateway(served), await newGateway(served)];
        await appendSightings(
          atOnce.key,
          records.map(({ sighting }) => sighting),
        );
        await catchUp(atOnce.key);
        for (let batch = 0; batch <= 4; batch++) {
          for (const half of [0, 1]) {
            const due = records.filter(({ batches }, i) => i % 2 === half && batches.includes(batch));
            await appendSightings(
              piecemeal.key,
              due.map(({ sighting }) => sighting),
            );
          }
          if (batch === 4) await settle([piecemeal.key], false);
          await catchUp(piecemeal.key, sizes);
        }

        const part = { from: START + DAY - before, to: START + DAY - before + length };
        const found = await everything(piecemeal, part);
        expect(found).toEqual(await everything(atOnce, part));
        const recount = countRequests(await readFolded(pool(), piecemeal.key, piecemeal.range));
        expect(found.cells.slice(0, -1)).toEqual(REQUEST_DIMENSIONS.map((name) => summed(recount[name])));
        const listed = ({ id, range }) => findRequests(id, { ...range, limit: 100 });
        expect(await listed(piecemeal)).toEqual(await listed(atOnce));
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 20), endOnFailure: !process.env.SHRINK },
  );
}, 600_000);
