import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPool } from "@/lib/base/sql";
import { migrate } from "@/lib/server/migrate";
import { startPglite } from "@/lib/server/pglite";
import { type Database, findInstallations, startPostgres } from "@/lib/server/postgres";

/** A migrated database that is deleted when it stops. `dump` is SQL that is run before migrating. */
export async function scratchDatabase(dump: string = ""): Promise<Database> {
  const folder = mkdtempSync(join(tmpdir(), "erawatch-scratch-"));
  const [installation] = findInstallations();
  const database = await (installation
    ? startPostgres(installation, join(folder, "postgres"), { fsync: "off" })
    : startPglite(join(folder, "pglite")));
  const stop = (): Promise<void> => database.stop().finally(() => rmSync(folder, { recursive: true }));
  const pool = openPool(database.url);
  await pool
    .query(`${dump}; RESET ALL`)
    .then(() => migrate(pool))
    .finally(() => pool.end())
    .catch((error: unknown) => stop().then(() => Promise.reject(error)));
  return { ...database, stop };
}
