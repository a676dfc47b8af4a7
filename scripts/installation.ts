import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Api, apiClient } from "@/lib/base/api-client";
import { randomSecret } from "@/lib/base/digest";

/** The built `erawatch` command with a data folder of its own, for the browser tests and the benchmark. */
export class Installation {
  readonly folder: string = mkdtempSync(join(tmpdir(), "erawatch-run-"));
  readonly token: string = randomSecret();
  server: ChildProcess | undefined;
  url = "";
  /** All that the server has printed. */
  output = "";

  constructor(private readonly settings: Record<string, string> = {}) {}

  get api(): Api {
    return apiClient(this.url, this.token);
  }

  get databaseUrl(): string {
    const read = (...path: string[]): string => readFileSync(join(this.folder, "data", ...path), "utf8");
    return `postgresql://erawatch:${read("database-password")}@127.0.0.1:${read("postgres", "postmaster.pid").split("\n")[3]}/postgres`;
  }

  spawn(
    words: string[],
    settings: Record<string, string> = {},
  ): ChildProcess & { stdout: NodeJS.ReadableStream; stderr: NodeJS.ReadableStream } {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(ERAWATCH_(?!POSTGRES)|AWS_|DATABASE_URL|HOST$)/.test(name),
    );
    const own = {
      PORT: "0",
      ERAWATCH_DATA_DIR: join(this.folder, "data"),
      ERAWATCH_BOOTSTRAP_TOKEN: this.token,
      AWS_EC2_METADATA_DISABLED: "true",
    };
    const env = {
      ...Object.fromEntries(inherited),
      ...own,
      ...this.settings,
      ...settings,
      NODE_ENV: "production" as const,
    };
    return spawn(process.execPath, ["bin/erawatch.mjs", ...words], { env });
  }

  /** Returns what the command printed with `--json` once it was ready. */
  async start(command: string[] = ["serve"]): Promise<Record<string, string>> {
    const server = this.spawn([...command, "--json"]);
    this.server = server;
    let printed = "";
    const announced = await new Promise<Record<string, string>>((resolve, reject) => {
      server.stderr.on("data", (chunk) => {
        this.output += chunk;
      });
      server.stdout.on("data", (chunk) => {
        this.output += chunk;
        printed += chunk;
        const json = /^\{$.*^\}$/ms.exec(printed)?.[0];
        if (json && !json.includes('"error"')) resolve(JSON.parse(json));
      });
      server.on("close", () => reject(new Error(`The server ended:\n${this.output}`)));
    });
    this.url = announced.localUrl ?? announced.url ?? "";
    return announced;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    return this.server?.kill(signal) ? (await once(this.server, "exit"))[0] : null;
  }

  async run(
    words: string[],
    input: string = "",
    settings?: Record<string, string>,
  ): Promise<{ status: number; stdout: string; stderr: string }> {
    const child = this.spawn(words, settings);
    child.stdin?.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
