import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { randomSecret } from "@/lib/base/digest";
import { messageOf, Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { settings } from "@/lib/base/settings";

/** A file is there whole or not at all, whenever the process is killed. */
export function writePrivate(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const staging = `${path}.${randomUUID()}`;
  writeFileSync(staging, content, { mode: 0o600, flush: true });
  renameSync(staging, path);
}

/** A secret that is made on first use and kept. Of processes that start together, the first to link its own wins. */
export function secretIn(folder: string, name: string): string {
  const [path, own] = [join(folder, name), join(folder, `${name}.${randomUUID()}`)];
  if (!existsSync(path)) {
    writePrivate(own, randomSecret());
    try {
      linkSync(own, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(own);
    }
  }
  return readFileSync(path, "utf8").trim();
}

export const SECRETS_KEY_FILE = "secrets-key";

/** From the environment, else from the data folder. */
export function secretsKey(): string | undefined {
  const { ERAWATCH_SECRETS_KEY, ERAWATCH_DATA_DIR: folder } = settings();
  return (
    ERAWATCH_SECRETS_KEY ??
    (existsSync(join(folder, SECRETS_KEY_FILE)) ? secretIn(folder, SECRETS_KEY_FILE) : undefined)
  );
}

/** Returns the way to unlock it. The lock of a process that was killed lapses within seconds. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return await lockfile.lock(folder, {
      lockfilePath: join(folder, "lock"),
      stale: 5000,
      update: 1000,
      retries: { retries: 28, factor: 1, minTimeout: 250 },
      onCompromised: (error) => log.warn({ error }, "Lost the lock on the data folder"),
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ELOCKED") {
      throw new Refusal(
        "unavailable",
        `Cannot use the data folder. Set ERAWATCH_DATA_DIR to another. ${messageOf(error)}`,
      );
    }
    throw new Refusal("conflict", `Another Erawatch is using ${folder}. Stop it, or set ERAWATCH_DATA_DIR.`);
  }
}

/** How the other commands find the server on its own machine. */
export interface LocalServer {
  url: string;
  /** Where people reach it. */
  publicUrl: string;
  token: string;
}

export const localServerFile = (folder: string): string => join(folder, "server.json");

export function findLocalServer(folder: string): LocalServer | undefined {
  return existsSync(localServerFile(folder)) ? JSON.parse(readFileSync(localServerFile(folder), "utf8")) : undefined;
}
