import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/base/log";
import { SECOND } from "@/lib/base/time";
import { type Running, serve } from "@/lib/server/serve";
import { print, printJson } from "./output";

const STEP_MAY_TAKE = 10 * SECOND;

/** Calls `stop` if npm, which passes no SIGKILL on, disappears from above this process. */
function watchLauncher(stop: () => void): void {
  const launcher = process.ppid;
  if (process.env.npm_lifecycle_event) setInterval(() => process.ppid !== launcher && stop(), SECOND / 2).unref();
}

function announce({ url, database, setupLink }: Running): void {
  print(`\nErawatch is running at ${url}\nDatabase: ${database}`);
  if (setupLink) print(`\nCreate the first admin with this one-time link:\n\n  ${setupLink}\n`);
}

export async function serveCommand({ dev = false, json }: { dev?: boolean; json?: boolean }): Promise<void> {
  const steps: (() => unknown)[] = [];
  const starting = serve({ dev }, (step) => steps.push(step));
  let stopping: Promise<void> | undefined;
  const shutDown = (): Promise<void> => {
    stopping ??= (async () => {
      await starting.catch(() => {});
      for (const step of steps.reverse()) {
        await Promise.race([(async () => step())(), sleep(STEP_MAY_TAKE, undefined, { ref: false })]).catch(
          (error: unknown) => log.warn({ error }, "A step of the shutdown failed"),
        );
      }
    })();
    return stopping;
  };
  const stop = (): void => void shutDown().then(() => process.exit(0));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);
  watchLauncher(stop);

  try {
    (json ? printJson : announce)(await starting);
  } catch (error) {
    await shutDown();
    throw error;
  }
}
