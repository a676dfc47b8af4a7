import { setTimeout as sleep } from "node:timers/promises";
import { chunks } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import { anyStillOwed, type Owed, owe } from "@/lib/base/outbox";
import { inTransaction, pool, withConnection } from "@/lib/base/sql";
import { MINUTE, SECOND } from "@/lib/base/time";
import { toColumns } from "./blocks/codec";
import { BATCH_SIGHTINGS, type Columns } from "./blocks/schemas";
import { insertUnfolded } from "./blocks/unfolded.sql";
import type { Sighting } from "./sighting";

/** Records gather for a moment, so that a stream of small batches is not folded one by one. */
const GATHER_FOR = SECOND / 4;
const GIVE_UP_WAITING_AFTER = 30 * MINUTE;

/** Only inserts, so uploads never wait for each other or for a fold. Durable once it returns. */
export function appendColumns(gatewayKey: number, columns: Columns): Promise<void> {
  return withConnection((sql) =>
    inTransaction(sql, async () => {
      await insertUnfolded(sql, gatewayKey, columns);
      await owe(sql, gatewayKey, [{ type: "appended" }], GATHER_FOR);
    }),
  );
}

export async function appendSightings(gatewayKey: number, sightings: Sighting[]): Promise<void> {
  for (const batch of chunks(sightings, BATCH_SIGHTINGS)) await appendColumns(gatewayKey, toColumns(batch));
}

/** Starts the work that these gateways are owed. With `wait`, returns once every read reflects it. */
export async function settle(gatewayKeys: number[], wait: boolean = true): Promise<void> {
  const barriers: Owed[] = [];
  for (const key of gatewayKeys) barriers.push(...(await owe(pool(), key, [{ type: "barrier" }])));
  const started = Date.now();
  while (wait && (await anyStillOwed(pool(), barriers))) {
    const waited = Date.now() - started;
    if (waited > GIVE_UP_WAITING_AFTER) {
      throw new Refusal("unavailable", "Everything is stored, but the figures are still being worked out.");
    }
    await sleep(Math.min(5 + waited / 20, 250));
  }
}
