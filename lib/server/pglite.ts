import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { INSTALL_HINT } from "@/lib/base/settings";
import { createPgliteServer } from "./pglite-socket";
import type { Database } from "./postgres";

/** PostgreSQL compiled to WebAssembly, for machines that have no other. */
export async function startPglite(folder: string): Promise<Database> {
  const { PGlite } = await import("@electric-sql/pglite");
  if (!existsSync(folder)) {
    const staging = `${folder}.new`;
    rmSync(staging, { recursive: true, force: true });
    await (await PGlite.create(staging)).close();
    renameSync(staging, folder);
  }

  const db = await PGlite.create(folder);
  await db.exec("SET timezone = 'UTC'");
  // It accepts any password, so it listens in a private folder and not on a port.
  const sockets = mkdtempSync(join(tmpdir(), "erawatch-"));
  const server = createPgliteServer(db);
  await once(server.listen(join(sockets, ".s.PGSQL.5432")), "listening");
  return {
    url: `postgresql://postgres@localhost/postgres?host=${encodeURIComponent(sockets)}`,
    description: `PGlite in ${folder}. It is slow, and does not sync to disk: keep the files that you upload. ${INSTALL_HINT}`,
    isVolatile: true,
    async stop() {
      server.close();
      await db.close();
      rmSync(sockets, { recursive: true, force: true });
    },
  };
}
