import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import which from "which";
import { type Entry, openPromise } from "yauzl";
import { ZipFile } from "yazl";
import { SIGNING_KEY_FILE, signingKey } from "@/lib/audit/signing-key";
import { messageOf, Refusal } from "@/lib/base/errors";
import { settings } from "@/lib/base/settings";
import { closePool, pool, query } from "@/lib/base/sql";
import { SECRETS_KEY_FILE, secretsKey, writePrivate } from "./data-folder";
import { borrowDatabase } from "./database";
import type { Database } from "./postgres";

const DUMP_FILE = "database.dump";
const KEY_FILES = [SIGNING_KEY_FILE, SECRETS_KEY_FILE];

/** By file name. */
type Keys = Map<string, string>;

async function withDatabase<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
  const database = await borrowDatabase();
  process.env.DATABASE_URL = database.url;
  try {
    await pool()
      .query("SELECT 1")
      .catch((error: unknown) => {
        throw new Refusal("unavailable", `Cannot reach the database: ${messageOf(error)}`);
      });
    return await work(database);
  } finally {
    await closePool();
    await database.stop();
  }
}

/** Runs one of PostgreSQL's programs, while `use` reads its output or feeds its input. */
async function withProgram(
  { url, bin = settings().ERAWATCH_POSTGRES_BIN }: Database,
  [name = "", ...flags]: string[],
  use: (child: { stdin: NodeJS.WritableStream; stdout: Readable }) => Promise<unknown>,
): Promise<void> {
  const program = which.sync(name, { path: bin, nothrow: true });
  if (!program) {
    throw new Refusal(
      "unavailable",
      `This needs ${name}. Install PostgreSQL's client, or name its folder in ERAWATCH_POSTGRES_BIN.`,
    );
  }
  // Every user of the machine can read a program's arguments.
  const address = new URL(url);
  const PGPASSWORD = decodeURIComponent(address.password) || process.env.PGPASSWORD;
  address.password = "";
  const child = spawn(program, [...flags, "--no-password", `--dbname=${address}`], {
    env: { ...process.env, PGPASSWORD },
  });
  const using = use(child).then(
    () => undefined,
    (error: unknown) => {
      child.kill();
      child.stdout.destroy();
      return messageOf(error);
    },
  );
  const [complaint, [status], failure] = await Promise.all([text(child.stderr), once(child, "exit"), using]);
  if (status !== 0 || failure)
    throw new Refusal("unavailable", `Could not finish with ${name}. ${complaint.trim() || failure}`);
}

const hasTables = async (): Promise<boolean> =>
  (await query(pool(), "SELECT FROM pg_tables WHERE schemaname = current_schema() LIMIT 1")).length > 0;

const hasRows = async (table: "signing_key" | "alert_channel"): Promise<boolean> =>
  (await query(pool(), `SELECT FROM ${table} LIMIT 1`)).length > 0;

/** Those without which the database would not be whole. */
async function keysInUse(): Promise<Keys> {
  const keys: Keys = new Map();
  if (await hasRows("signing_key"))
    keys.set(SIGNING_KEY_FILE, (await signingKey()).key.export({ type: "pkcs8", format: "pem" }).toString());
  if (await hasRows("alert_channel")) {
    const key = secretsKey();
    if (!key)
      throw new Refusal(
        "conflict",
        "The alert channels need their key. Set ERAWATCH_SECRETS_KEY as the server has it.",
      );
    keys.set(SECRETS_KEY_FILE, key);
  }
  return keys;
}

/** Writes a consistent copy of the database and its keys, whose names it returns. The server may run meanwhile. */
export async function backUp(file: string): Promise<string[]> {
  const { DATABASE_URL, ERAWATCH_DATA_DIR } = settings();
  if (existsSync(file)) throw new Refusal("conflict", `${file} exists. A backup replaces no file.`);
  const nothing = new Refusal(
    "notFound",
    "There is nothing to back up. Set DATABASE_URL or ERAWATCH_DATA_DIR as the server has them.",
  );
  if (!DATABASE_URL && !existsSync(ERAWATCH_DATA_DIR)) throw nothing;

  return withDatabase(async (database) => {
    if (!(await hasTables())) throw nothing;
    const keys = await keysInUse();
    const zip = new ZipFile();
    for (const [name, key] of keys) zip.addBuffer(Buffer.from(key), name, { mode: 0o100600 });
    const partial = `${file}.${process.pid}.partial`;
    try {
      await withProgram(database, ["pg_dump", "--format=custom"], ({ stdout }) => {
        zip.addReadStream(stdout, DUMP_FILE, { compress: false, mode: 0o100600, forceZip64Format: true });
        zip.end();
        return pipeline(zip.outputStream, createWriteStream(partial, { mode: 0o600, flags: "wx", flush: true }));
      });
      renameSync(partial, file);
    } finally {
      rmSync(partial, { force: true });
    }
    return [...keys.keys()];
  });
}

async function openBackup(file: string): Promise<{ keys: Keys; dump: Readable }> {
  try {
    const zip = await openPromise(file, { autoClose: false });
    const keys: Keys = new Map();
    let dump: Entry | undefined;
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName === DUMP_FILE) dump = entry;
      if (KEY_FILES.includes(entry.fileName))
        keys.set(entry.fileName, await text(await zip.openReadStreamPromise(entry)));
    }
    if (!dump) throw new Error(`It holds no ${DUMP_FILE}.`);
    const opened = { keys, dump: await zip.openReadStreamPromise(dump) };
    // The file stays open until the dump has been read.
    zip.close();
    return opened;
  } catch (error) {
    throw new Refusal("unreadable", `${file} is no whole Erawatch backup. ${messageOf(error)}`);
  }
}

/** Into an empty database only, and in one transaction, so that it can destroy nothing. */
export async function restore(file: string): Promise<string[]> {
  const { keys, dump } = await openBackup(file);
  const pathOf = (name: string): string => join(settings().ERAWATCH_DATA_DIR, name);
  for (const [name, key] of keys) {
    if (existsSync(pathOf(name)) && readFileSync(pathOf(name), "utf8") !== key)
      throw new Refusal("conflict", `${pathOf(name)} holds another key. Restore into a new ERAWATCH_DATA_DIR.`);
  }
  return withDatabase(async (database) => {
    if (await hasTables()) {
      throw new Refusal(
        "conflict",
        "The database is not empty. Restore into a new ERAWATCH_DATA_DIR, or a new database at DATABASE_URL.",
      );
    }
    for (const [name, key] of keys) writePrivate(pathOf(name), key);
    const command = ["pg_restore", "--single-transaction", "--no-owner", "--no-privileges"];
    await withProgram(database, command, ({ stdin }) => pipeline(dump, stdin));
    await pool().query("ANALYZE");
    return [...keys.keys()];
  });
}
