import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import pg from "pg";
import which from "which";
import { Refusal } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { settings } from "@/lib/base/settings";
import { SECOND } from "@/lib/base/time";
import { secretIn, writePrivate } from "./data-folder";

export interface Database {
  url: string;
  description: string;
  /** It does not sync to disk. */
  isVolatile?: boolean;
  /** The folder of the programs that match it. */
  bin?: string;
  stop(): Promise<void>;
}

export interface Installation {
  bin: string;
  major: number;
}

const OLDEST_MAJOR = 15;
/** Folders that hold one installation per subfolder, on Debian, Red Hat, Homebrew and Postgres.app. */
const INSTALL_ROOTS = [
  "/usr/lib/postgresql",
  "/usr",
  "/opt/homebrew/opt",
  "/usr/local/opt",
  "/Applications/Postgres.app/Contents/Versions",
];

/** The PostgreSQL servers on this machine, the preferred one first. */
export function findInstallations(): Installation[] {
  const chosen = settings().ERAWATCH_POSTGRES_BIN;
  const onPath = which.sync("initdb", { nothrow: true });
  const usual = INSTALL_ROOTS.filter(existsSync).flatMap((root) =>
    readdirSync(root)
      .sort()
      .reverse()
      .map((name) => join(root, name, "bin")),
  );
  const folders = chosen ? [chosen] : [...(onPath ? [dirname(realpathSync(onPath))] : []), ...usual];
  return folders
    .filter((bin) => ["initdb", "postgres"].every((program) => which.sync(program, { path: bin, nothrow: true })))
    .map((bin) => ({
      bin,
      major: Number(/ (\d+)/.exec(execFileSync(join(bin, "postgres"), ["--version"], { encoding: "utf8" }))?.[1]),
    }))
    .filter(({ major }) => major >= OLDEST_MAJOR);
}

/** PostgreSQL refuses to run as root. */
function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const user = /^postgres:/m.test(readFileSync("/etc/passwd", "utf8")) ? "postgres" : "nobody";
  const id = (flag: string): number => Number(execFileSync("id", [flag, user], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

class Cluster {
  private readonly owner = unprivilegedUser();
  private readonly password: string;
  private readonly logFile: string;

  constructor(
    private readonly bin: string,
    private readonly folder: string,
  ) {
    this.password = secretIn(dirname(folder), "database-password");
    this.logFile = `${folder}.log`;
  }

  urlOn(port: number | string): string {
    return `postgresql://erawatch:${this.password}@127.0.0.1:${port}/postgres`;
  }

  /** Runs a program with `folder` as its data directory. */
  run(program: string, folder: string, flags: (visibleAs: string) => string[]): ChildProcess {
    const logged = openSync(this.logFile, "w", 0o600);
    // Root's folders are closed to the database's user, who is therefore handed its own folder already open.
    const handed = this.owner && process.platform === "linux" ? [openSync(folder, "r")] : [];
    const options: SpawnOptions = {
      ...this.owner,
      cwd: "/",
      // Ctrl-C is for the server, which then stops the database last.
      detached: true,
      env: { PATH: process.env.PATH, LC_ALL: "C", NODE_ENV: process.env.NODE_ENV },
      stdio: ["ignore", logged, logged, ...handed],
    };
    const child = spawn(join(this.bin, program), flags(handed.length > 0 ? "/proc/self/fd/3" : folder), options);
    for (const descriptor of [logged, ...handed]) closeSync(descriptor);
    return child;
  }

  failure(what: string): Refusal {
    return new Refusal(
      "unavailable",
      `${what}:\n${readFileSync(this.logFile, "utf8").trim().split("\n").slice(-5).join("\n")}`,
    );
  }

  /** Built aside and then moved into place, so that a first start that is killed leaves no half of one. */
  async create(): Promise<void> {
    const staging = `${this.folder}.new-${process.pid}`;
    const passwordFile = join(staging, "password");
    for (const name of readdirSync(dirname(staging)).filter((entry) => entry.includes(".new-"))) {
      rmSync(join(dirname(staging), name), { recursive: true, force: true, maxRetries: 5 });
    }
    mkdirSync(staging, { mode: 0o700 });
    writePrivate(passwordFile, this.password);
    if (this.owner) for (const path of [staging, passwordFile]) chownSync(path, this.owner.uid, this.owner.gid);
    const flags = ["-U", "erawatch", "-E", "UTF8", "--locale=C", "-A", "scram-sha-256"];
    const [code] = await once(
      this.run("initdb", staging, (at) => ["-D", `${at}/data`, `--pwfile=${at}/password`, ...flags]),
      "exit",
    );
    if (code !== 0) throw this.failure("PostgreSQL could not create the database");
    renameSync(join(staging, "data"), this.folder);
    rmSync(staging, { recursive: true });
  }

  async answersOn(port: number | string): Promise<boolean> {
    const client = new pg.Client({ connectionString: this.urlOn(port), connectionTimeoutMillis: 2000 });
    return client.connect().then(
      () => client.end().then(() => true),
      () => false,
    );
  }

  get pidFile(): string {
    return join(this.folder, "postmaster.pid");
  }

  /** Knowing the password proves that the process in the file is this database. */
  async running(): Promise<{ pid: number; url: string } | undefined> {
    const [pid, , , port] = existsSync(this.pidFile) ? readFileSync(this.pidFile, "utf8").split("\n") : [];
    return port && (await this.answersOn(port)) ? { pid: Number(pid), url: this.urlOn(port) } : undefined;
  }

  /** A server that was killed leaves its database running. */
  async stopOrphan(): Promise<void> {
    const orphan = await this.running();
    if (!orphan) return;
    process.kill(orphan.pid, "SIGINT");
    while (existsSync(this.pidFile)) await sleep(20);
  }
}

export const urlIfRunning = async ({ bin }: Installation, folder: string): Promise<string | undefined> =>
  (await new Cluster(bin, folder).running())?.url;

const RESTART_AFTER = 5 * SECOND;

const hasEnded = ({ exitCode, signalCode }: ChildProcess): boolean => exitCode !== null || signalCode !== null;

/** Launches it again whenever it ends by itself. Returns the way to stop it. */
function keepRunning(first: ChildProcess, launch: () => ChildProcess, onEnd: () => void): () => Promise<void> {
  let server = first;
  let restart: NodeJS.Timeout | undefined;
  function relaunch(): void {
    onEnd();
    restart = setTimeout(() => {
      server = launch().once("exit", relaunch);
    }, RESTART_AFTER);
  }
  server.once("exit", relaunch);
  return async () => {
    clearTimeout(restart);
    if (!hasEnded(server) && server.off("exit", relaunch).kill("SIGINT")) await once(server, "exit");
  };
}

/** Starts the machine's own PostgreSQL as a private cluster in `folder`, on a free loopback port. */
export async function startPostgres(
  { bin, major }: Installation,
  folder: string,
  extra: Record<string, string> = {},
): Promise<Database> {
  const cluster = new Cluster(bin, folder);
  if (existsSync(folder)) await cluster.stopOrphan();
  else await cluster.create();

  const port = await getPort({ host: "127.0.0.1" });
  const configuration = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    timezone: "UTC",
    max_wal_size: "2GB",
    ...extra,
  };
  const flags = Object.entries(configuration).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
  const launch = (): ChildProcess => cluster.run("postgres", folder, (at) => ["-D", at, ...flags]);
  const server = launch();
  while (!(await cluster.answersOn(port))) {
    if (hasEnded(server)) throw cluster.failure("PostgreSQL did not start");
    await sleep(25);
  }
  const onEnd = (): void => log.error(cluster.failure("PostgreSQL has ended, and will be started again").message);
  return {
    url: cluster.urlOn(port),
    bin,
    description: `PostgreSQL ${major} in ${folder}`,
    stop: keepRunning(server, launch, onEnd),
  };
}
