import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@/lib/base/errors";
import { lockFolder } from "./data-folder";
import { startPglite } from "./pglite";
import { type Database, findInstallations, startPostgres } from "./postgres";

/** A data folder keeps to the engine and the major version that made it. */
function startEngine(dataFolder: string): Promise<Database> {
  const [postgres, pglite] = [join(dataFolder, "postgres"), join(dataFolder, "pglite")];
  if (existsSync(pglite)) return startPglite(pglite);

  const needed = existsSync(postgres) ? Number(readFileSync(join(postgres, "PG_VERSION"), "utf8")) : undefined;
  const installation = findInstallations().find(({ major }) => needed === undefined || major === needed);
  if (installation) return startPostgres(installation, postgres);
  if (needed === undefined) return startPglite(pglite);
  throw new Refusal(
    "unavailable",
    `${postgres} needs PostgreSQL ${needed}. Install it, or name its bin folder in ERAWATCH_POSTGRES_BIN.`,
  );
}

export async function startEmbeddedDatabase(dataFolder: string): Promise<Database> {
  const unlock = await lockFolder(dataFolder);
  const database = await startEngine(dataFolder);
  return { ...database, stop: () => database.stop().finally(unlock) };
}
