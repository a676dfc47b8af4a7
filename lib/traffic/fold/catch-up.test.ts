import { expect, test } from "vitest";
import { isBehind } from "@/lib/base/outbox";
import { inTransaction, pool, query, withConnection } from "@/lib/base/sql";
import { seenThrough } from "@/lib/simulator/sightings";
import { newGateway, play, script, V1125, withWorker } from "@/lib/testing/kit";
import { appendSightings, settle } from "../append";

withWorker();

const visit = () => play(script("app").initialize(V1125).call(V1125));
const isPglite = async () => /emscripten|wasm/i.test((await query(pool(), "SELECT version()"))[0].version);

test("a gateway whose fold is stuck does not hold up another", async ({ skip }) => {
  skip(await isPglite(), "PGlite runs one transaction at a time");
  const [slow, other] = [await newGateway(), await newGateway()];
  await slow.send(visit());

  await withConnection((sql) =>
    inTransaction(sql, async () => {
      await sql.query("SELECT FROM block WHERE gateway_key = $1 FOR UPDATE", [slow.key]);
      await appendSightings(
        slow.key,
        visit().map((call) => seenThrough(["cloudtrail"], call)),
      );
      const waiting = () => query(pool(), "SELECT FROM pg_locks WHERE NOT granted");
      await expect.poll(waiting, { timeout: 30_000 }).not.toEqual([]);

      await other.send(visit());
      expect([(await other.summary()).requests, await isBehind(pool(), slow.key)]).toEqual([2, true]);
    }),
  );
  await settle([slow.key]);
  expect((await slow.summary()).requests).toBe(4);
});
