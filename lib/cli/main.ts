import { inspect } from "node:util";
import { Command } from "commander";
import { isRefusal } from "@/lib/base/errors";
import { gatewayId, number, onGateway } from "./arguments";
import { addChangeCommands } from "./change-commands";
import { addEvidenceCommands } from "./evidence-commands";
import { addOperationsCommands } from "./operations-commands";
import { printJson } from "./output";

/** Apart from the statuses that tell a result, so that a pipeline never takes an error for a verdict. */
const ERROR_STATUS = 3;

const program = new Command("erawatch")
  .description("Move an MCP gateway between protocol versions without breaking a client.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : ERROR_STATUS))
  .showHelpAfterError("Add --help to see how to use it.")
  .addHelpText(
    "after",
    `
Commands that need a server talk to the one on this machine, or to ERAWATCH_URL with ERAWATCH_TOKEN.`,
  );

// Each command loads only when it runs, which keeps the others quick to start.
addOperationsCommands(program);

program
  .command("ingest")
  .description("read log files, folders or standard input")
  .argument("[paths...]", "files or folders, gzipped or not; - or nothing for standard input")
  .option("-g, --gateway <id>", "the gateway for records that name none", gatewayId)
  .option("--covers-from <time>", "with --covers-to: these are all the logs of that range, so quiet in it is no gap")
  .option("--covers-to <time>", "ISO 8601 or a date")
  .option("--json", "print the receipt as JSON")
  .addHelpText(
    "after",
    `
Files are parsed here, so bodies and tokens never leave this machine. Repeats do no harm:
after an interruption, run the same command again.

Examples:
  erawatch ingest ./exported-logs
  aws logs tail /aws/vendedlogs/bedrock-agentcore/gateway/APPLICATION_LOGS/ID --since 7d | erawatch ingest`,
  )
  .action(async (paths, options) => {
    process.exitCode = await (await import("./ingest")).ingestCommand(paths, options);
  });

onGateway(program.command("report"))
  .description("show who speaks which version, who gets errors and who downgrades")
  .option("--from <time>", "ISO 8601 or a date, included (default: the last 30 days that have data)")
  .option("--to <time>", "ISO 8601 or a date, not included")
  .addHelpText("after", "\nExample:\n  erawatch report shop-gw-a1b2c3d4e5 --from 2027-01-01 --json")
  .action(async (gateway, options) => (await import("./report")).reportCommand(gateway, options));

addChangeCommands(program);
addEvidenceCommands(program);

program
  .command("demo")
  .description("start Erawatch with a simulated gateway, live clients and 40 days of made-up history")
  .option("--json", "print the addresses as JSON")
  .action(async (options) => (await import("./demo")).demoCommand(options));

program
  .command("simulate")
  .description("run a local stand-in for AgentCore Gateway and its logs")
  .option("--port <port>", "on loopback", number, 4100)
  .option("--fleet", "also run MCP clients against it")
  .option("--json", "print the addresses as JSON")
  .addHelpText(
    "after",
    `\nTo make it misbehave:\n  curl -X PUT localhost:4100/faults -d '{"throttle": 3, "loseReply": 1, "refuseAdding": true}'`,
  )
  .action(async (options) => (await import("./simulate")).simulateCommand(options));

// A reader such as `head` may leave early, which must not change the exit status.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const { code, message } = isRefusal(error) ? error : { code: "internal", message: inspect(error) };
  if (process.argv.includes("--json")) printJson({ error: { code, message } });
  process.stderr.write(`${message}\n`, () => process.exit(ERROR_STATUS));
}
