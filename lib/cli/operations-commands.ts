import { type Command, Option } from "commander";
import { ROLES } from "@/lib/base/contract";

const SETTINGS = `
Settings:
  PORT, HOST                where to listen (3000, 127.0.0.1)
  ERAWATCH_URL              the public address, if a proxy stands in front
  DATABASE_URL              an outside PostgreSQL; without it the database is embedded
  ERAWATCH_DATA_DIR         where the embedded database and generated keys live
  ERAWATCH_BOOTSTRAP_TOKEN  an admin API token of your choice, for unattended set-up`;

export function addOperationsCommands(program: Command): void {
  program
    .command("serve")
    .description("start the dashboard, its API, its worker and its database")
    .option("--no-worker", "leave background work to `erawatch worker`")
    .option("--dev", "reload pages and routes when their source changes")
    .option("--json", "print the address and the set-up link as JSON")
    .addHelpText("after", SETTINGS)
    .action(async (options) => (await import("./serve")).serveCommand(options));

  program
    .command("worker")
    .description("do background work alone, on the PostgreSQL at DATABASE_URL")
    .option("--json", "say that it is running as JSON")
    .action(async (options) => (await import("./serve")).workerCommand(options));

  program
    .command("invite")
    .description("print a one-time link that creates a user")
    .addOption(new Option("--role <role>", "the new user's").choices(ROLES).default("viewer"))
    .option("--json", "print the link as JSON")
    .addHelpText(
      "after",
      "\nWith no admin left who can sign in, run this on the server's machine:\n  erawatch invite --role admin",
    )
    .action(async (options) => (await import("./people")).inviteCommand(options));

  program
    .command("reset-password")
    .description("print a one-time link that sets a user's password")
    .argument("<email>")
    .option("--json", "print the link as JSON")
    .action(async (email, options) => (await import("./people")).resetPasswordCommand(email, options));

  program
    .command("backup")
    .description("write the database and its keys to one file, also while the server runs")
    .argument("<file>", "a new ZIP file; keep it as secret as the server")
    .option("--json", "print the result as JSON")
    .action(async (file, options) => (await import("./backup")).backupCommand(file, options));

  program
    .command("restore")
    .description("fill a new data folder, or an empty database at DATABASE_URL, from a backup")
    .argument("<file>")
    .option("--json", "print the result as JSON")
    .action(async (file, options) => (await import("./backup")).restoreCommand(file, options));
}
