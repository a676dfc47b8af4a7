import { once } from "node:events";
import { rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { inviteFirstAdmin } from "@/lib/access/invitations";
import { sealPlainChannels } from "@/lib/alerts/delivery/destination";
import { randomSecret } from "@/lib/base/digest";
import { isRefusal, messageOf, Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { installedPath, localUrl, publicUrl, settings } from "@/lib/base/settings";
import { closePool, pool } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { findLocalServer, localServerFile, SECRETS_KEY_FILE, secretIn, secretsKey, writePrivate } from "./data-folder";
import { startEmbeddedDatabase } from "./database";
import { migrate } from "./migrate";

const STEPS_MAY_FINISH_IN = 5 * SECOND;

export interface Running {
  url: string;
  /** Where it listens, which a proxy may stand in front of. */
  localUrl: string;
  database: string;
  /** While there is no user. */
  setupLink?: string;
}

/** Registers a step of the shutdown. Steps run in reverse. */
export type OnStop = (step: () => unknown) => void;

async function openDatabase(emptied: boolean, onStop: OnStop): Promise<string> {
  const { DATABASE_URL, ERAWATCH_DATA_DIR } = settings();
  const embedded = DATABASE_URL ? undefined : await startEmbeddedDatabase(ERAWATCH_DATA_DIR);
  if (embedded) {
    process.env.DATABASE_URL = embedded.url;
    process.env.ERAWATCH_DATABASE_IS_VOLATILE = String(embedded.isVolatile ?? false);
    onStop(embedded.stop);
  }
  // Beside an outside database none is made: the data folder may not last, and every channel would be lost with it.
  process.env.ERAWATCH_SECRETS_KEY = secretsKey() ?? (embedded ? secretIn(ERAWATCH_DATA_DIR, SECRETS_KEY_FILE) : "");
  onStop(() => {
    // Connections that are still closing when the database stops are no loss.
    pool()
      .removeAllListeners("error")
      .on("error", () => {});
    return closePool();
  });
  if (emptied && embedded) await pool().query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  await migrate(pool()).catch((error: unknown) => {
    throw isRefusal(error) ? error : new Refusal("unavailable", `Cannot prepare the database: ${messageOf(error)}`);
  });
  await sealPlainChannels(pool());
  return embedded?.description ?? "PostgreSQL at DATABASE_URL";
}

function startWorker(onStop: OnStop): void {
  // By default V8 lets a heap grow to four times what is in use before it collects, which folding fills at once.
  setFlagsFromString("--heap-growing-percent=100");
  let worker: Worker;
  let restart: NodeJS.Timeout | undefined;
  const start = (): void => {
    worker = new Worker(installedPath("dist", "thread.mjs"), { resourceLimits: { maxYoungGenerationSizeMb: 32 } });
    worker.on("error", (error) => {
      log.error({ error }, "The worker failed and will be started again");
      restart = setTimeout(start, 5 * SECOND);
    });
  };
  start();
  onStop(async () => {
    worker.postMessage("stop");
    // Each step is a transaction, so one that is cut off is only done again.
    await once(worker, "exit", { signal: AbortSignal.timeout(STEPS_MAY_FINISH_IN) }).catch(() => worker.terminate());
    clearTimeout(restart);
  });
}

/** Background work alone, beside any number of other processes. */
export async function work(onStop: OnStop): Promise<{ database: string }> {
  if (!settings().DATABASE_URL) {
    throw new Refusal(
      "invalid",
      "A worker of its own needs DATABASE_URL. With the embedded database, erawatch serve is the worker.",
    );
  }
  const database = await openDatabase(false, onStop);
  startWorker(onStop);
  return { database };
}

/** Starts the database, the worker and the web server in this process. `emptied` wipes an embedded database first. */
export async function serve(
  { dev, worker = true, emptied = false }: { dev: boolean; worker?: boolean; emptied?: boolean },
  onStop: OnStop,
): Promise<Running> {
  const { HOST, PORT, ERAWATCH_DATA_DIR } = settings();
  // Loaded here, so that a worker's process goes without Next.
  const { listen, prepareDashboard, drain } = await import("./web");
  const server = await listen(HOST, PORT);
  onStop(() => server.close());
  const { port } = server.address() as AddressInfo;
  process.env.PORT = String(port);
  const local = { url: localUrl(HOST, port), publicUrl: publicUrl(), token: randomSecret() };

  const database = await openDatabase(emptied, onStop);
  process.env.ERAWATCH_LOCAL_TOKEN = local.token;
  process.env.ERAWATCH_SESSION_SECRET ||= secretIn(ERAWATCH_DATA_DIR, "session-secret");
  if (worker) startWorker(onStop);

  const open = await prepareDashboard(server, dev);
  const setupPath = await inviteFirstAdmin();
  writePrivate(localServerFile(ERAWATCH_DATA_DIR), JSON.stringify(local));
  open();
  onStop(() => {
    // Another server on this data folder may have put its own there since.
    if (findLocalServer(ERAWATCH_DATA_DIR)?.token === local.token) rmSync(localServerFile(ERAWATCH_DATA_DIR));
    return drain(server);
  });
  return { url: local.publicUrl, localUrl: local.url, database, setupLink: setupPath && local.publicUrl + setupPath };
}
