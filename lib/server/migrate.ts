import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { installedPath } from "@/lib/base/settings";
import { inTransaction, query } from "@/lib/base/sql";

/** Prisma's own lock and history table, so that its CLI agrees. The CLI itself would download an engine. */
const PRISMA_LOCK = 72_707_369;
const HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL,
  logs text, rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count int NOT NULL DEFAULT 0)`;

function shippedMigrations(): Map<string, string> {
  const folder = installedPath("prisma", "migrations");
  const files = readdirSync(folder)
    .sort()
    .map((name) => [name, join(folder, name, "migration.sql")] as const);
  return new Map(
    files.filter(([, file]) => existsSync(file)).map(([name, file]) => [name, readFileSync(file, "utf8")]),
  );
}

export async function migrate(pool: pg.Pool): Promise<void> {
  const pending = shippedMigrations();
  const connection = await pool.connect();
  try {
    await inTransaction(connection, async () => {
      await connection.query("SELECT pg_advisory_xact_lock($1)", [PRISMA_LOCK]);
      await connection.query(HISTORY);
      const applied = await query<{ name: string; checksum: string }>(
        connection,
        "SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE rolled_back_at IS NULL",
      );
      for (const { name, checksum } of applied) {
        const script = pending.get(name);
        if (script === undefined)
          throw new Refusal("conflict", `A newer Erawatch has migrated this database (${name}). Upgrade to open it.`);
        if (sha256(script) !== checksum)
          throw new Refusal("conflict", `Migration ${name} was edited after it was applied.`);
        pending.delete(name);
      }
      for (const [name, script] of pending) {
        await connection.query(script);
        await connection.query(
          "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count) VALUES ($1, $2, $3, now(), 1)",
          [crypto.randomUUID(), sha256(script), name],
        );
      }
    });
  } finally {
    connection.release(true);
  }
}
