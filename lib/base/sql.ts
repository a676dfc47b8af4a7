import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { log } from "./log";
import { settings } from "./settings";

/** A pool, or one of its connections. */
export type Sql = Pick<pg.PoolClient, "query">;

const shared = globalThis as { erawatchPool?: pg.Pool };

export function openPool(connectionString: string | undefined): pg.Pool {
  // Prisma's adapter drops the offset of a timestamptz, so the session must be in UTC.
  const opened = new pg.Pool({
    connectionString,
    options: "-c timezone=UTC -c jit=off",
    max: 12,
    keepAlive: true,
    connectionTimeoutMillis: 20_000,
  });
  opened.on("error", (error) => log.warn({ error }, "Lost an idle database connection"));
  // A connection that is checked out reports its loss to the query that runs on it.
  opened.on("connect", (connection) => connection.on("error", () => {}));
  return opened;
}

export function pool(): pg.Pool {
  shared.erawatchPool ??= openPool(settings().DATABASE_URL);
  return shared.erawatchPool;
}

export async function closePool(): Promise<void> {
  const closing = shared.erawatchPool;
  shared.erawatchPool = undefined;
  await closing?.end();
}

/** A database that takes longer than two seconds over this is as good as down. */
export const isDatabaseUp = (): Promise<boolean> =>
  Promise.race([
    pool()
      .query("SELECT 1")
      .then(Boolean, () => false),
    sleep(2000, false, { ref: false }),
  ]);

const { INT8, TIMESTAMPTZ } = pg.types.builtins;
const asNumbers: pg.CustomTypesConfig = {
  getTypeParser: (oid: number) => {
    if (oid === INT8) return Number;
    return oid === TIMESTAMPTZ ? Date.parse : pg.types.getTypeParser(oid);
  },
};

/** Runs a parameterised statement. A bigint comes back as a number and a time as epoch milliseconds. */
export async function query<Row extends object>(sql: Sql, text: string, values: unknown[] = []): Promise<Row[]> {
  return (await sql.query<Row>({ text, values, types: asNumbers })).rows;
}

export async function withConnection<Result>(work: (connection: pg.PoolClient) => Promise<Result>): Promise<Result> {
  const connection = await pool().connect();
  try {
    const result = await work(connection);
    connection.release();
    return result;
  } catch (error) {
    // Closing it ends whatever transaction or lock the failure left behind.
    connection.release(true);
    throw error;
  }
}

/** `connection` must come from `withConnection`, which rolls back on failure. */
export async function inTransaction<Result>(connection: Sql, work: () => Promise<Result>): Promise<Result> {
  await connection.query("BEGIN");
  const result = await work();
  await connection.query("COMMIT");
  return result;
}

/** The first number of each advisory lock. */
export const LOCKS = { audit: 1, traffic: 2, clients: 3, changes: 4, polling: 5 } as const;

/** Does the work unless another process holds the lock, which then returns false. A crash releases it. */
export function exclusively(kind: number, key: number, work: (connection: Sql) => Promise<unknown>): Promise<boolean> {
  return withConnection(async (connection) => {
    const [attempt] = await query<{ locked: boolean }>(connection, "SELECT pg_try_advisory_lock($1, $2) AS locked", [
      kind,
      key,
    ]);
    if (!attempt?.locked) return false;
    await work(connection);
    await connection.query("SELECT pg_advisory_unlock($1, $2)", [kind, key]);
    return true;
  });
}
