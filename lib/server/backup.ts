import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import which from "which";
import yauzl from "yauzl";
import { ZipFile } from "yazl";
import { SIGNING_KEY_FILE, signingKey } from "@/lib/audit/signing-key";
import { messageOf, Refusal } from "@/lib/base/errors";
import { settings } from "@/lib/base/settings";
import { closePool, pool, query } from "@/lib/base/sql";
import { writePrivate } from "./data-folder";
import { borrowDatabase } from "./database";
import type { Database } from "./postgres";

const DUMP_FILE = "database.dump";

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

/** Writes a consistent copy of the database, and the signing key if one has been made. The server may run meanwhile. */
export async function backUp(file: string): Promise<{ hasSigningKey: boolean }> {
  const { DATABASE_URL, ERAWATCH_DATA_DIR } = settings();
  if (existsSync(file)) throw new Refusal("conflict", `${file} exists. A backup replaces no file.`);
  const nothing = new Refusal(
    "notFound",
    "There is nothing to back up. Set DATABASE_URL or ERAWATCH_DATA_DIR as the server has them.",
  );
  if (!DATABASE_URL && !existsSync(ERAWATCH_DATA_DIR)) throw nothing;

  return withDatabase(async (database) => {
    if (!(await hasTables())) throw nothing;
    const hasSigningKey = (await query(pool(), "SELECT FROM signing_key")).length > 0;
    const zip = new ZipFile();
    if (hasSigningKey) {
      const pem = (await signingKey()).key.export({ type: "pkcs8", format: "pem" });
      zip.addBuffer(Buffer.from(pem), SIGNING_KEY_FILE, { mode: 0o100600 });
    }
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
    return { hasSigningKey };
  });
}

async function openBackup(file: string): Promise<{ key?: string; dump: Readable }> {
  try {
    const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(file, { autoClose: false });
    const entries = new Map<string, yauzl.Entry>();
    await once(
      zip.on("entry", (entry: yauzl.Entry) => entries.set(entry.fileName, entry)),
      "end",
    );
    const read = promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip));
    const [key, dump] = [entries.get(SIGNING_KEY_FILE), entries.get(DUMP_FILE)];
    if (!dump) throw new Error(`It holds no ${DUMP_FILE}.`);
    const opened = { key: key && (await text(await read(key))), dump: await read(dump) };
    // The file stays open until the dump has been read.
    zip.close();
    return opened;
  } catch (error) {
    throw new Refusal("unreadable", `${file} is no whole Erawatch backup. ${messageOf(error)}`);
  }
}

/** Into an empty database only, and in one transaction, so that it can destroy nothing. */
export async function restore(file: string): Promise<{ hasSigningKey: boolean }> {
  const { key, dump } = await openBackup(file);
  const keyFile = join(settings().ERAWATCH_DATA_DIR, SIGNING_KEY_FILE);
  if (key && existsSync(keyFile) && readFileSync(keyFile, "utf8") !== key) {
    throw new Refusal("conflict", `${keyFile} holds another signing key. Restore into a new ERAWATCH_DATA_DIR.`);
  }
  return withDatabase(async (database) => {
    if (await hasTables()) {
      throw new Refusal(
        "conflict",
        "The database is not empty. Restore into a new ERAWATCH_DATA_DIR, or a new database at DATABASE_URL.",
      );
    }
    if (key) writePrivate(keyFile, key);
    const command = ["pg_restore", "--single-transaction", "--no-owner", "--no-privileges"];
    await withProgram(database, command, ({ stdin }) => pipeline(dump, stdin));
    await pool().query("ANALYZE");
    return { hasSigningKey: key !== undefined };
  });
}
