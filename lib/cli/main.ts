import { Command, InvalidArgumentError } from "commander";
import { isRefusal } from "@/lib/base/errors";
import { GATEWAY_ID } from "@/lib/gateways/id";
import { printJson } from "./output";

function gatewayId(value: string): string {
  if (!GATEWAY_ID.test(value)) throw new InvalidArgumentError("Give the gateway's id, such as shop-gw-a1b2c3d4e5.");
  return value;
}

const program = new Command("erawatch")
  .description("Move an MCP gateway between protocol versions without breaking a client.")
  .showHelpAfterError("Add --help to see how to use it.")
  .addHelpText(
    "after",
    `
Commands other than serve talk to the Erawatch on this machine, or to ERAWATCH_URL with ERAWATCH_TOKEN.`,
  );

// Each command loads only when it runs, which keeps the others quick to start.
program
  .command("serve")
  .description("start the dashboard, its API and its database")
  .option("--dev", "reload pages and routes when their source changes")
  .option("--json", "print the address and the set-up link as JSON")
  .addHelpText(
    "after",
    `
Settings:
  PORT, HOST                where to listen (3000, 127.0.0.1)
  DATABASE_URL              an outside PostgreSQL; without it the database is embedded
  ERAWATCH_DATA_DIR         where the embedded database and generated keys live
  ERAWATCH_BOOTSTRAP_TOKEN  an admin API token of your choice, for unattended set-up`,
  )
  .action(async (options) => (await import("./serve")).serveCommand(options));

program
  .command("ingest")
  .description("read log files, folders or standard input")
  .argument("[paths...]", "files or folders, gzipped or not; - or nothing for standard input")
  .option("-g, --gateway <id>", "the gateway for records that name none", gatewayId)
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

program
  .command("report")
  .description("show who speaks which version, who gets errors and who downgrades")
  .argument("[gateway]", "needed only if there are several", gatewayId)
  .option("--from <time>", "ISO 8601 or a date, included (default: the last 30 days that have data)")
  .option("--to <time>", "ISO 8601 or a date, not included")
  .option("--json", "print the summary as JSON")
  .addHelpText("after", "\nExample:\n  erawatch report shop-gw-a1b2c3d4e5 --from 2027-01-01 --json")
  .action(async (gateway, options) => (await import("./report")).reportCommand(gateway, options));

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (!isRefusal(error)) throw error;
  if (process.argv.includes("--json")) printJson({ error: { code: error.code, message: error.message } });
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
}
