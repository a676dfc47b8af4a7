import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pool } from "@/lib/base/sql";
import { HOUR } from "@/lib/base/time";
import { newGateway, START } from "@/lib/testing/kit";
import { blocksWithId, readFoldedBlocks } from "./read.sql";
import { deleteBlocks, insertBlocks } from "./write.sql";

const UUID = "0f8fad5b-d9cb-469f-a165-70867728950e";
const nearlyUuid = fc
  .tuple(fc.nat(35), fc.constantFrom("A", "g", "-", "0", "é", "İ", ""))
  .map(([at, other]) => UUID.slice(0, at) + other + UUID.slice(at + 1));

const folded = fc.record({
  sighting: fc.record({
    requestId: fc.oneof(fc.uuid(), nearlyUuid, fc.constantFrom("NULL", '{a,"b"}', UUID.replaceAll("-", ""))),
    time: fc.integer({ min: START, max: START + HOUR - 1 }),
    coarse: fc.boolean(),
    traceId: fc.option(fc.uuid().map((id) => id.replaceAll("-", ""))),
    durationMs: fc.option(fc.nat()),
    sender: fc.constantFrom({}, { name: 'Café "№1"' }),
    facts: fc.constantFrom({ sources: 1 }, { sources: 4, status: 200 }),
  }),
  attribution: fc.option(fc.constant({ clientId: 7, version: "unknown", basis: "none", role: "other" })),
});

test("a block reads back as it was written, and is found by each of its ids", async () => {
  const { key } = await newGateway();
  await fc.assert(
    fc.asyncProperty(fc.array(folded, { minLength: 1 }), async (requests) => {
      const blocks = await insertBlocks(pool(), key, [requests]);
      expect(await readFoldedBlocks(pool(), blocks)).toEqual(requests);
      for (const { sighting } of requests)
        expect(await blocksWithId(pool(), key, sighting.traceId ?? sighting.requestId)).toHaveLength(1);
      await deleteBlocks(pool(), blocks);
    }),
  );
});
