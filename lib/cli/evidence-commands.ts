import { type Command, Option } from "commander";
import { PATHS } from "@/lib/evidence/vocabulary";
import { commaSeparated, gatewayId, number, onGateway, repeated } from "./arguments";

const withGateway = (command: Command): Command =>
  command
    .option("-g, --gateway <id>", "needed only if there are several", gatewayId)
    .option("--json", "print the result as JSON");

export function addEvidenceCommands(program: Command): void {
  onGateway(program.command("evidence"))
    .description("show the matrix of client builds against protocol versions")
    .action(async (gateway, options) => (await import("./evidence")).matrixCommand(gateway, options));

  onGateway(program.command("probe"))
    .description("check, from this machine, what the gateway's endpoint really does for each version")
    .option("--url <address>", "its MCP address (default: the one that Erawatch knows)")
    .option("--token-url <address>", "get a token there, with --client-id and ERAWATCH_PROBE_CLIENT_SECRET")
    .option("--client-id <id>", "for the OAuth client credentials grant")
    .option("--scope <scope>", "to ask for in that grant")
    .option("--sigv4 [region]", "sign with this machine's AWS credentials")
    .option("--safe-tool <name>", "a tool that is safe to call; no other is called")
    .option("--arguments <json>", "for that tool", "{}")
    .addHelpText(
      "after",
      `
Secrets come from the environment, and go to the endpoint alone:
  ERAWATCH_PROBE_TOKEN                 a bearer token
  ERAWATCH_PROBE_EXPIRED_TOKEN         each of these, if set, must be denied
  ERAWATCH_PROBE_UNDER_SCOPED_TOKEN
  ERAWATCH_PROBE_WRONG_ISSUER_TOKEN

Exit status: 0 passed, 1 failed, 3 error.`,
    )
    .action(async (gateway, options) => {
      process.exitCode = await (await import("./probe")).probeCommand(gateway, options);
    });

  withGateway(program.command("test-client"))
    .description("run a real client against a test address, grade it and record the evidence")
    .argument("<command...>", "gets the address as MCP_SERVER_URL, and in place of {url}")
    .option("--versions <list>", "the list to serve (default: the gateway's own)", commaSeparated)
    .option("--change <number>", "serve the list that this change proposes", number)
    .option("--client <name>", "whose evidence it is, if not that of the name that the client sends")
    .option("--caller <caller>", "with --client, where clients are told apart by their caller")
    .option("--note <text>", "kept with the evidence")
    .option("--minutes <minutes>", "how long the command may take", number, 10)
    .addHelpText(
      "after",
      `
The client should connect, list the tools, and call echo and round_trip.
Exit status: 0 it passed on a version and failed on none, 1 otherwise, 3 error.

Example:
  erawatch test-client --versions 2026-07-28 -- node agent.js --server {url}`,
    )
    .action(async (command, options) => {
      process.exitCode = await (await import("./test-client")).testClientCommand(command, options);
    });

  withGateway(program.command("import"))
    .description("record test results: the conformance suite's folders, JUnit XML or CSV")
    .argument("<paths...>", "files or folders")
    .option("--protocol <version>", "the protocol version that was tested")
    .option("--client <name>", "the client that was tested (default: the gateway)")
    .option("--caller <caller>", "where clients are told apart by their caller")
    .option("--build <build>", "the version that the client declares")
    .addOption(new Option("--path <path>", "whole is client through gateway to target").choices(PATHS))
    .option("--note <text>", "kept with the evidence")
    .option("--link <address>", "such as the CI run", repeated)
    .option("--attach <file>", "kept with the evidence", repeated)
    .option("--supersedes <run>", "the run that this one corrects", number)
    .addHelpText(
      "after",
      "\nExample:\n  erawatch import results/ --protocol 2026-07-28 --client billing-agent --build 3.1.0",
    )
    .action(async (paths, options) => (await import("./evidence")).importCommand(paths, options));

  onGateway(program.command("export"))
    .description("save the signed audit bundle of a gateway and period, or of one change")
    .option("--from <time>", "ISO 8601 or a date, included (default: the start of the data)")
    .option("--to <time>", "ISO 8601 or a date, not included (default: now)")
    .addOption(new Option("--change <number>", "one change instead").argParser(number).conflicts(["from", "to"]))
    .option("-o, --output <file>", "where to save it (default: a new file here)")
    .action(async (gateway, options) => (await import("./export")).exportCommand(gateway, options));

  program
    .command("verify")
    .description("check an audit bundle, with no server")
    .argument("<bundle>", "the ZIP file")
    .requiredOption("--key <file>", "the public key as PEM, got by another way than the bundle")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExit status: 0 intact and signed by that key, 1 not, 3 error.")
    .action(async (bundle, options) => {
      process.exitCode = await (await import("./verify")).verifyCommand(bundle, options);
    });
}
