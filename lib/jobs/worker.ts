import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/base/log";
import { OUTBOX_CHANNEL } from "@/lib/base/outbox";
import { withConnection } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { DUTIES, type Duty } from "./duties";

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

async function perform(duty: Duty, stop: AbortSignal, wakers: Set<() => void>): Promise<void> {
  // One gateway's failure or slowness must not hold up the others.
  const retryAt = new Map<number, number>();
  const running = new Map<number, Promise<void>>();
  let nap = new AbortController();
  const wake = (): void => nap.abort();
  wakers.add(wake);

  async function work(key: number): Promise<void> {
    const didWork = await duty.run(key).catch((error: unknown) => {
      log.error({ key, error }, `${duty.name} failed and will be tried again`);
      retryAt.set(key, Date.now() + RETRY_AFTER);
    });
    running.delete(key);
    if (didWork && duty.isEager) wake();
  }

  while (!stop.aborted) {
    nap = new AbortController();
    const due = await duty.due().catch((error: unknown) => {
      log.warn({ error }, `${duty.name} cannot reach the database`);
      return sleep(RETRY_AFTER, [], { signal: stop }).catch(() => []);
    });
    for (const key of due.filter((each) => !running.has(each) && (retryAt.get(each) ?? 0) <= Date.now())) {
      if (running.size >= (duty.atOnce ?? 1)) await Promise.race(running.values());
      if (!stop.aborted) running.set(key, work(key));
    }
    await sleep(LOOK_EVERY, undefined, { signal: nap.signal }).catch(() => {});
  }
  await Promise.all(running.values());
}

/** Does the background work until stopped, and finishes the steps in hand. Any number of workers may share a database. */
export async function runWorker(stop: AbortSignal, duties: Duty[] = DUTIES): Promise<void> {
  const wakers = new Set<() => void>();
  const wakeAll = (): void => {
    for (const wake of wakers) wake();
  };
  await Promise.all([
    listen(wakeAll, stop),
    ...duties.map((duty) => perform(duty, stop, duty.isEager ? wakers : new Set())),
  ]);
}
