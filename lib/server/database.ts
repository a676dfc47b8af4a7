import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/base/errors";
import { INSTALL_HINT, settings } from "@/lib/base/settings";
import { lockFolder } from "./data-folder";
import { startPglite } from "./pglite";
import { type Database, findInstallations, type Installation, startPostgres, urlIfRunning } from "./postgres";

/** A data folder keeps to the engine and the major version that made it. None stands for PGlite. */
function installationFor(dataFolder: string): Installation | undefined {
  const postgres = join(dataFolder, "postgres");
  if (existsSync(join(dataFolder, "pglite"))) return undefined;
  const needed = existsSync(postgres) ? Number(readFileSync(join(postgres, "PG_VERSION"), "utf8")) : undefined;
  const installation = findInstallations().find(({ major }) => needed === undefined || major === needed);
  if (installation || needed === undefined) return installation;
  throw new Refusal(
    "unavailable",
    `${postgres} needs PostgreSQL ${needed}. Install it, or name its bin folder in ERAWATCH_POSTGRES_BIN.`,
  );
}

export async function startEmbeddedDatabase(dataFolder: string): Promise<Database> {
  const unlock = await lockFolder(dataFolder);
  const installation = installationFor(dataFolder);
  const database = await (installation
    ? startPostgres(installation, join(dataFolder, "postgres"))
    : startPglite(join(dataFolder, "pglite")));
  return { ...database, stop: () => database.stop().finally(unlock) };
}

/** The server's PostgreSQL, for a command that works beside it. An embedded one is started if it is not running. */
export async function borrowDatabase(): Promise<Database> {
  const { DATABASE_URL, ERAWATCH_DATA_DIR } = settings();
  const borrowed = { description: "PostgreSQL", stop: async () => {} };
  if (DATABASE_URL) return { ...borrowed, url: DATABASE_URL };
  const installation = installationFor(ERAWATCH_DATA_DIR);
  if (!installation)
    throw new Refusal("conflict", `This needs PostgreSQL, where this data folder has PGlite. ${INSTALL_HINT}`);
  const url = await urlIfRunning(installation, join(ERAWATCH_DATA_DIR, "postgres"));
  return url ? { ...borrowed, url, bin: installation.bin } : startEmbeddedDatabase(ERAWATCH_DATA_DIR);
}
