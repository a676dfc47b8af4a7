import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openPool } from "@/lib/base/sql";
import { startPglite } from "./pglite";

test("connections to PGlite never see each other's statements, errors or open transactions", async () => {
  const folder = mkdtempSync(join(tmpdir(), "erawatch-pglite-"));
  const database = await startPglite(join(folder, "data"));
  const pool = openPool(database.url);
  onTestFinished(() =>
    pool
      .end()
      .then(database.stop)
      .finally(() => rmSync(folder, { recursive: true })),
  );
  await pool.query("CREATE TABLE kept (n int)");

  async function abandonTransaction() {
    const connection = await pool.connect();
    await connection.query("BEGIN");
    await connection.query("INSERT INTO kept VALUES ($1)", [-1]);
    connection.release(true);
  }
  const work = async (n) => {
    if (n % 50 === 0) return abandonTransaction();
    if (n % 7 === 0) return expect(pool.query("SELECT $1::int", ["no number"])).rejects.toThrow(/invalid input/);
    const { rows } = await pool.query(
      `SELECT ${n} AS asked, length($1) AS given, (SELECT count(*)::int FROM kept) AS seen`,
      ["x".repeat(n * 300)],
    );
    return expect(rows).toEqual([{ asked: n, given: n * 300, seen: 0 }]);
  };
  await Promise.all(Array.from({ length: 600 }, (_, n) => work(n)));
});
