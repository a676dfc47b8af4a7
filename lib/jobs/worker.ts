import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/base/log";
import { gatewaysOwed, OUTBOX_CHANNEL } from "@/lib/base/outbox";
import { pool, withConnection } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { catchUp } from "@/lib/traffic/fold/catch-up";

const LOOK_EVERY = SECOND / 2;
const RETRY_AFTER = 5 * SECOND;

/** Calls `wake` on each new outbox event. This only saves time: the worker looks by itself as well. */
async function listen(wake: () => void, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    await withConnection(async (connection) => {
      connection.on("notification", wake);
      await connection.query(`LISTEN ${OUTBOX_CHANNEL}`);
      await once(connection, "end", { signal: stop });
    }).catch(() => sleep(RETRY_AFTER, undefined, { signal: stop }).catch(() => {}));
  }
}

/** Works off the outbox until stopped. Any number of workers may share a database. */
export async function runWorker(stop: AbortSignal): Promise<void> {
  let nap = new AbortController();
  const wake = (): void => nap.abort();
  stop.addEventListener("abort", wake);
  const listening = listen(wake, stop);
  // One gateway's failure must not hold up the others.
  const retryAt = new Map<number, number>();

  while (!stop.aborted) {
    nap = new AbortController();
    const owed = await gatewaysOwed(pool()).catch((error: unknown) => {
      log.warn({ error }, "Cannot read the outbox");
      return [];
    });
    for (const gatewayKey of owed.filter((key) => (retryAt.get(key) ?? 0) <= Date.now())) {
      await catchUp(gatewayKey).catch((error: unknown) => {
        log.error({ gatewayKey, error }, "Folding failed and will be tried again");
        retryAt.set(gatewayKey, Date.now() + RETRY_AFTER);
      });
    }
    await sleep(LOOK_EVERY, undefined, { signal: nap.signal }).catch(() => {});
  }
  await listening;
}
