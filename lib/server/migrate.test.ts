import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sealPlainChannels, unseal } from "@/lib/alerts/delivery/destination";
import { sha256 } from "@/lib/base/digest";
import { openPool, pool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { START } from "@/lib/testing/kit";
import { readUnfolded, unfoldedBlocks } from "@/lib/traffic/blocks/unfolded.sql";
import { schemaDiff } from "@/scripts/schema-diff";
import { scratchDatabase } from "@/scripts/scratch-database";
import { migrate } from "./migrate";

test("the migrations give exactly the schema, and running them again does nothing", async () => {
  await migrate(pool());
  expect(await schemaDiff(process.env.DATABASE_URL)).toBeUndefined();
});

test("a database from a newer release is not opened", async () => {
  await pool().query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('future', '', '9999_future')",
  );
  await expect(migrate(pool())).rejects.toThrow(/newer Erawatch/);
  await pool().query("DELETE FROM _prisma_migrations WHERE id = 'future'");
});

/** A database that had these rows under the first migration, and has since had the others. */
async function migratedWith(inserts) {
  const first = readFileSync("prisma/migrations/0001_initial/migration.sql", "utf8");
  const database = await scratchDatabase(`${first};
    CREATE TABLE _prisma_migrations AS SELECT '' AS id, '${sha256(first)}' AS checksum, '0001_initial' AS migration_name,
      now() AS finished_at, NULL::timestamptz AS rolled_back_at, 1 AS applied_steps_count;
    ${inserts}`);
  const sql = openPool(database.url);
  onTestFinished(() => sql.end().then(database.stop));
  return sql;
}

test("records that wait to be folded come through the migration that gives them a table", async () => {
  const uuid = "0f8fad5b-d9cb-469f-a165-70867728950e";
  const sql = await migratedWith(`
    INSERT INTO block (gateway_key, hour, folded, size, first_at, last_at, request_ids, other_ids, trace_ids, offsets,
      coarse, durations, sender_at, senders, facts_at, facts, attributions)
    VALUES (1, '${iso(START)}', false, 2, '${iso(START + 5)}', '${iso(START + 1000)}', '{${uuid},NULL}', '{NULL,second}',
      '{NULL,${uuid}}', '{5,1000}', '{f,t}', '{12,NULL}', '{0,0}', '[{"name":"a"}]', '{1,0}', '[{"sources":4},{"sources":1}]', '[]')`);
  const sender = { name: "a" };
  expect(await readUnfolded(sql, await unfoldedBlocks(sql, 1))).toEqual([
    { requestId: uuid, time: START + 5, coarse: false, traceId: null, durationMs: 12, sender, facts: { sources: 1 } },
    {
      requestId: "second",
      time: START + 1000,
      coarse: true,
      traceId: uuid.replaceAll("-", ""),
      durationMs: null,
      sender,
      facts: { sources: 4 },
    },
  ]);
  expect((await sql.query("SELECT FROM block")).rows).toEqual([]);
});

test("a channel keeps its address and secret through the migration, and the next start encrypts them", async () => {
  const destination = { url: "https://me:pw@example.com:8443/secret-path", secret: "whsec_abc" };
  const sql = await migratedWith(
    `INSERT INTO alert_channel (name, kind, url, secret) VALUES ('x', 'webhook', '${destination.url}', '${destination.secret}')`,
  );
  const stored = async () => (await sql.query("SELECT host, sealed FROM alert_channel")).rows[0];
  expect(await unseal((await stored()).sealed)).toEqual(destination);
  await sealPlainChannels(sql);
  expect(await stored()).toEqual({ host: "example.com:8443", sealed: expect.stringMatching(/^[0-9a-f]+$/) });
  expect(await unseal((await stored()).sealed)).toEqual(destination);
});
