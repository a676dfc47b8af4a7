import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "@/lib/base/digest";
import { openPool, pool } from "@/lib/base/sql";
import { HOUR, iso } from "@/lib/base/time";
import { newGateway, START } from "@/lib/testing/kit";
import { scratchDatabase } from "@/scripts/scratch-database";
import { blocksWithId, readFoldedBlocks } from "./read.sql";
import { readUnfolded, unfoldedBlocks } from "./unfolded.sql";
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

test("records that wait to be folded come through the migration that gives them a table", async () => {
  const first = readFileSync("prisma/migrations/0001_initial/migration.sql", "utf8");
  const database = await scratchDatabase(`${first};
    CREATE TABLE _prisma_migrations AS SELECT '' AS id, '${sha256(first)}' AS checksum, '0001_initial' AS migration_name,
      now() AS finished_at, NULL::timestamptz AS rolled_back_at, 1 AS applied_steps_count;
    INSERT INTO block (gateway_key, hour, folded, size, first_at, last_at, request_ids, other_ids, trace_ids, offsets,
      coarse, durations, sender_at, senders, facts_at, facts, attributions)
    VALUES (1, '${iso(START)}', false, 2, '${iso(START + 5)}', '${iso(START + 1000)}', '{${UUID},NULL}', '{NULL,second}',
      '{NULL,${UUID}}', '{5,1000}', '{f,t}', '{12,NULL}', '{0,0}', '[{"name":"a"}]', '{1,0}', '[{"sources":4},{"sources":1}]', '[]')`);
  const sql = openPool(database.url);
  try {
    const sender = { name: "a" };
    expect(await readUnfolded(sql, await unfoldedBlocks(sql, 1))).toEqual([
      { requestId: UUID, time: START + 5, coarse: false, traceId: null, durationMs: 12, sender, facts: { sources: 1 } },
      {
        requestId: "second",
        time: START + 1000,
        coarse: true,
        traceId: UUID.replaceAll("-", ""),
        durationMs: null,
        sender,
        facts: { sources: 4 },
      },
    ]);
    expect((await sql.query("SELECT FROM block")).rows).toEqual([]);
  } finally {
    await sql.end();
    await database.stop();
  }
});
