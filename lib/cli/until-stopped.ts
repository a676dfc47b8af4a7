import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/base/log";
import { SECOND } from "@/lib/base/time";
import type { OnStop } from "@/lib/server/serve";

const STEP_MAY_TAKE = 10 * SECOND;

/** Calls `stop` if npm, which passes no SIGKILL on, disappears from above this process. */
function watchLauncher(stop: () => void): void {
  const launcher = process.ppid;
  if (process.env.npm_lifecycle_event) setInterval(() => process.ppid !== launcher && stop(), SECOND / 2).unref();
}

/** Starts something that runs until a signal comes, and then winds it down in reverse. */
export async function untilStopped<Running>(start: (onStop: OnStop) => Promise<Running>): Promise<Running> {
  const steps: (() => unknown)[] = [];
  const starting = start((step) => steps.push(step));

  async function windDown(): Promise<void> {
    await starting.then(
      () => log.info("Stopping"),
      () => {},
    );
    for (const step of steps.reverse()) {
      const limit = sleep(STEP_MAY_TAKE, undefined, { ref: false });
      await Promise.race([Promise.try(step), limit]).catch((error: unknown) =>
        log.warn({ error }, "A step of the shutdown failed"),
      );
    }
  }
  let stopping: Promise<void> | undefined;
  const stopOnce = (): Promise<void> => {
    stopping ??= windDown();
    return stopping;
  };
  const stop = (): void => void stopOnce().then(() => process.exit(0));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);
  watchLauncher(stop);
  void starting.then(
    () => log.info("Started"),
    () => {},
  );
  return starting.catch((error: unknown) => stopOnce().then(() => Promise.reject(error)));
}
