import { expect, test } from "vitest";
import { pool } from "@/lib/base/sql";
import { schemaDiff } from "@/scripts/schema-diff";
import { migrate } from "./migrate";

test("the migrations give exactly the schema, and running them again does nothing", async () => {
  await migrate(pool());
  expect(await schemaDiff(process.env.DATABASE_URL)).toBeUndefined();
});

test("a database from a newer release is not opened", async () => {
  await pool().query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('future', '', '9999_future')",
  );
  await expect(migrate(pool())).rejects.toThrow(/newer Erawatch/);
  await pool().query("DELETE FROM _prisma_migrations WHERE id = 'future'");
});
