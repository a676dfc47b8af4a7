import type { Command } from "commander";
import { commaSeparated, number, onGateway, repeated } from "./arguments";

const onChange = (command: Command): Command =>
  command.argument("<change>", "the change's number", number).option("--json", "print the change as JSON");

const withList = (command: Command): Command =>
  command
    .option("--versions <list>", "the whole new list, separated by commas", commaSeparated)
    .option("--add <version>", "add to the current list", commaSeparated)
    .option("--remove <version>", "remove from the current list", commaSeparated);

export function addChangeCommands(program: Command): void {
  withList(onGateway(program.command("check")))
    .description("say who breaks if the gateway serves another list")
    .option("--from <time>", "ISO 8601 or a date (default: 35 days before --to)")
    .option("--to <time>", "ISO 8601 or a date (default: now)")
    .addHelpText(
      "after",
      "\nExit status: 0 safe, 1 unsafe, 2 unknown, 3 error.\n\nExample:\n  erawatch check --remove 2025-06-18 && terraform apply",
    )
    .action(async (gateway, options) => {
      process.exitCode = await (await import("./verdict")).checkCommand(gateway, options);
    });

  onGateway(program.command("versions"))
    .description("list a gateway's revisions and its latest changes")
    .action(async (gateway, options) => (await import("./changes")).versionsCommand(gateway, options));

  withList(onGateway(program.command("propose")))
    .description("propose a version list for review")
    .requiredOption("--reason <text>", "why")
    .option("--ticket <reference>", "a ticket or a link")
    .option("--waive <key=why>", "accept one reason of the verdict; check prints the keys", repeated)
    .option("--waiver-days <days>", "how long the waivers last", number, 7)
    .option("--watch-minutes <minutes>", "how long to watch after applying (default: 30)", number)
    .option("--max-blocked <callers>", "newly blocked callers that the watch tolerates (default: 0)", number)
    .option("--max-refusal-rise <points>", "rise in the refusal rate that it tolerates (default: 1)", number)
    .option("--no-auto-rollback", "do not roll back when the watch fails")
    .addHelpText("after", "\nExample:\n  erawatch propose --add 2026-07-28 --reason 'Serve both eras' --ticket OPS-412")
    .action(async (gateway, options) => (await import("./changes")).proposeCommand(gateway, options));

  onChange(program.command("approve"))
    .description("show a change's verdict and waivers, and approve it")
    .requiredOption("--comment <text>", "what you checked, or why you override")
    .option("--acknowledge-removal", "accept that AWS may refuse to add a removed version back")
    .option("--override", "as an admin, approve alone and without waivers")
    .option("--yes", "do not ask")
    .addHelpText("after", "\nAn approval needs a person: set ERAWATCH_TOKEN to a token of your own.")
    .action(async (change, options) => (await import("./changes")).approveCommand(change, options));

  onChange(program.command("apply"))
    .description("apply an approved change, and wait until the gateway has it")
    .option("--at <time>", "schedule it instead, for an ISO 8601 time with a zone")
    .addHelpText("after", "\nExit status: 0 applied, scheduled or handed over; 1 stopped, failed or alarm; 3 error.")
    .action(async (change, options) => {
      process.exitCode = await (await import("./changes")).applyCommand(change, options);
    });

  onGateway(program.command("rollback"))
    .description("show the impact of going back to an earlier list, and do it")
    .requiredOption("--reason <text>", "why")
    .option("--to <revision>", "as erawatch versions numbers them (default: the previous list)", number)
    .option("--yes", "do not ask")
    .addHelpText("after", "\nExit status: 0 done or handed over, 1 failed, 2 proposed and awaiting review, 3 error.")
    .action(async (gateway, options) => {
      process.exitCode = await (await import("./changes")).rollbackCommand(gateway, options);
    });
}
