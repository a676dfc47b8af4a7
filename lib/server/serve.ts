import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import next from "next";
import { inviteFirstAdmin } from "@/lib/access/invitations";
import { randomSecret } from "@/lib/base/digest";
import { isRefusal, messageOf, Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { installedPath, settings } from "@/lib/base/settings";
import { closePool, pool } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { restoreContentLength } from "@/lib/http/content-length";
import { localServerFile, secretIn, writePrivate } from "./data-folder";
import { startEmbeddedDatabase } from "./database";
import { migrate } from "./migrate";

export interface Running {
  url: string;
  database: string;
  /** While there is no user. */
  setupLink?: string;
}

/** Registers a step of the shutdown. Steps run in reverse. */
export type OnStop = (step: () => unknown) => void;

async function listen(host: string, port: number, onStop: OnStop): Promise<Server> {
  // No limit on a request's length, so that a large upload may take as long as it needs.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60 * SECOND, keepAliveTimeout: 65 * SECOND });
  server.on("request", (_, response) => response.writeHead(503, { "retry-after": "1" }).end("Erawatch is starting.\n"));
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Refusal(
      "unavailable",
      error.code === "EADDRINUSE"
        ? `Port ${port} is in use. Set PORT to another.`
        : `Cannot listen on ${host}: ${error.message}`,
    );
  });
  onStop(() => server.close());
  return server;
}

async function openDatabase(emptied: boolean, onStop: OnStop): Promise<string> {
  const { DATABASE_URL, ERAWATCH_DATA_DIR } = settings();
  const embedded = DATABASE_URL ? undefined : await startEmbeddedDatabase(ERAWATCH_DATA_DIR);
  if (embedded) {
    process.env.DATABASE_URL = embedded.url;
    process.env.ERAWATCH_DATABASE_IS_VOLATILE = String(embedded.isVolatile ?? false);
    onStop(embedded.stop);
  }
  onStop(closePool);
  if (emptied && embedded) await pool().query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  await migrate(pool()).catch((error: unknown) => {
    throw isRefusal(error) ? error : new Refusal("unavailable", `Cannot prepare the database: ${messageOf(error)}`);
  });
  return embedded?.description ?? "PostgreSQL at DATABASE_URL";
}

function startWorker(onStop: OnStop): void {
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
  onStop(() => {
    clearTimeout(restart);
    return worker.terminate();
  });
}

/** Starts the database, the worker and the web server in this process. `emptied` wipes an embedded database first. */
export async function serve(
  { dev, emptied = false }: { dev: boolean; emptied?: boolean },
  onStop: OnStop,
): Promise<Running> {
  const { HOST, PORT, ERAWATCH_DATA_DIR, ERAWATCH_HOME, ERAWATCH_URL } = settings();
  const server = await listen(HOST, PORT, onStop);
  const { port } = server.address() as AddressInfo;
  const reachableHost = ["0.0.0.0", "::"].includes(HOST) ? "127.0.0.1" : HOST.includes(":") ? `[${HOST}]` : HOST;
  const local = { url: `http://${reachableHost}:${port}`, token: randomSecret() };

  const database = await openDatabase(emptied, onStop);
  process.env.PORT = String(port);
  process.env.ERAWATCH_LOCAL_TOKEN = local.token;
  process.env.ERAWATCH_SESSION_SECRET ||= secretIn(ERAWATCH_DATA_DIR, "session-secret");
  // By default V8 lets a heap grow to four times what is in use before it collects, which folding fills at once.
  setFlagsFromString("--heap-growing-percent=100");
  startWorker(onStop);

  const app = next({ dev, dir: ERAWATCH_HOME, hostname: HOST, port, httpServer: server });
  await app.prepare();
  const setupPath = await inviteFirstAdmin();
  writePrivate(localServerFile(ERAWATCH_DATA_DIR), JSON.stringify(local));
  server.removeAllListeners("request").on("request", app.getRequestHandler());
  server.prependListener("request", (_, response) => restoreContentLength(response));
  onStop(() => {
    rmSync(localServerFile(ERAWATCH_DATA_DIR), { force: true });
    server.closeAllConnections();
  });

  const url = ERAWATCH_URL?.replace(/\/$/, "") ?? local.url;
  return { url, database, setupLink: setupPath && url + setupPath };
}
