import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf, Refusal } from "@/lib/base/errors";
import { MINUTE } from "@/lib/base/time";
import { getChange } from "@/lib/changes/schemas";
import { type ClientTest, finishClientTest, openClientTest } from "@/lib/evidence/client-test/schemas";
import { statusOf } from "@/lib/evidence/status";
import { WORDS } from "@/lib/evidence/vocabulary";
import { currentRevision } from "@/lib/gateways/version-diff";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { printGraded } from "./evidence";
import { print, printJson } from "./output";

interface TestOptions {
  gateway?: string;
  versions?: string[];
  change?: number;
  client?: string;
  caller?: string;
  note?: string;
  minutes: number;
  json?: boolean;
}

/** Returns what went wrong, if anything. */
async function runClient(command: string[], url: string, minutes: number): Promise<string | undefined> {
  const [program = "", ...words] = command.map((word) => word.replaceAll("{url}", url));
  // The program under test has no business with Erawatch's own tokens.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ERAWATCH_"));
  const env = { ...Object.fromEntries(inherited), MCP_SERVER_URL: url } as unknown as NodeJS.ProcessEnv;
  const child = spawn(program, words, {
    env,
    stdio: ["inherit", 2, 2],
    timeout: minutes * MINUTE,
    killSignal: "SIGKILL",
  });
  const [status, signal] = await once(child, "exit").catch((error: unknown) => {
    throw new Refusal("invalid", `Cannot run ${program}: ${messageOf(error)}`);
  });
  if (signal) return `The client was ended by ${signal}${child.killed ? ", for taking too long" : ""}.`;
  return status === 0 ? undefined : `The client ended with status ${status}.`;
}

function printTest({ clients, runs }: ClientTest, failure: string | undefined): void {
  for (const { name, build, summary, extensions, deprecated } of clients) {
    print(`\n${name ?? "A client with no name"} ${build ?? ""}: ${summary}`);
    if (extensions.length > 0) print(`Extensions: ${extensions.join(", ")}`);
    if (deprecated.length > 0) print(`Deprecated features: ${deprecated.join(", ")}`);
  }
  for (const run of runs)
    printGraded(run, `${WORDS[statusOf(run.results, "client", run.version)]}, recorded as run ${run.id}`);
  if (failure) print(`\n${failure}`);
  if (clients.length === 0) print("\nNo client called. It gets the address as MCP_SERVER_URL, and in place of {url}.");
  else if (runs.length === 0)
    print("\nNothing was recorded: evidence needs the client's name and version in clientInfo.");
}

/** Returns the exit status. */
export async function testClientCommand(command: string[], options: TestOptions): Promise<number> {
  const { versions, client: name, caller, note, minutes, json } = options;
  const { api, url } = connect();
  const change =
    options.change === undefined ? undefined : await api(getChange, { params: { changeId: options.change } });
  const gateway = await chooseGateway(api, options.gateway ?? change?.gateway);
  const supportedVersions =
    versions ?? change?.after ?? currentRevision(gateway.revisions, Date.now())?.supportedVersions;
  if (!supportedVersions?.length)
    throw new Refusal("invalid", `The list that ${gateway.id} serves is not on record. Give one with --versions.`);

  const { id: testId, path } = await api(openClientTest, {
    params: { gatewayId: gateway.id },
    body: { supportedVersions, minutes, client: name ? { name, caller } : undefined },
  });
  process.stderr.write(
    `Serving ${supportedVersions.join(", ")}. Watch at ${url}/gateways/${gateway.id}/evidence/tests/${testId}\n`,
  );
  const failure = await runClient(command, `${url}${path}`, minutes);
  const test = await api(finishClientTest, { params: { testId }, body: { note, failure } });
  if (json) printJson(test);
  else printTest(test, failure);
  const statuses = test.runs.map(({ results, version }) => statusOf(results, "client", version));
  return !failure && statuses.includes("passed") && !statuses.includes("failed") ? 0 : 1;
}
