import { setTimeout as sleep } from "node:timers/promises";
import { unique } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import { anyStillOwed, type Owed, owe } from "@/lib/base/outbox";
import { inTransaction, pool, type Sql, withConnection } from "@/lib/base/sql";
import { hourOf, MINUTE, SECOND } from "@/lib/base/time";
import { areAllFolded, insertSightings } from "./blocks/blocks.sql";
import type { Sighting } from "./sighting";

/** Rules look 5 minutes around a request, and a request's records may lie 15 minutes apart. */
const REACH = 20 * MINUTE;
/** New hours are folded while an upload goes on. More records for known ones gather, so as not to fold them for each batch. */
const GATHER_FOR = { newHours: SECOND, knownHours: 30 * SECOND };
const GIVE_UP_WAITING_AFTER = 30 * MINUTE;

/** The hours whose figures may change with records at these times. */
export function hoursReachedBy(sightings: readonly Sighting[]): number[] {
  const hours = new Set<number>();
  for (const { time } of sightings) hours.add(hourOf(time - REACH)).add(hourOf(time + REACH));
  return [...hours];
}

export type HourMark = Owed<{ type: "hourChanged"; hour: number }>;

export const markHours = (sql: Sql, gatewayKey: number, hours: number[], delay?: number): Promise<HourMark[]> =>
  owe(
    sql,
    gatewayKey,
    hours.map((hour) => ({ type: "hourChanged" as const, hour })),
    delay,
  );

/** Only inserts, so uploads never wait for each other or for a fold. Durable once it returns. */
export function appendSightings(gatewayKey: number, sightings: Sighting[]): Promise<void> {
  return withConnection((sql) =>
    inTransaction(sql, async () => {
      await insertSightings(sql, gatewayKey, sightings);
      const areKnown = await areAllFolded(sql, gatewayKey, unique(sightings.map(({ time }) => hourOf(time))));
      await markHours(sql, gatewayKey, hoursReachedBy(sightings), GATHER_FOR[areKnown ? "knownHours" : "newHours"]);
    }),
  );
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
