import { stringify } from "csv-stringify/browser/esm/sync";
import { formatDay } from "@/lib/base/format";
import type { Affected, Verdict } from "./schemas";

export interface Task extends Affected {
  gateway: string;
}

export const tasksIn = (gateways: (Verdict & { id: string })[]): Task[] =>
  gateways.flatMap(({ id, breaks }) => breaks.map((client) => ({ ...client, gateway: id })));

/** Names come from strangers, so a cell that a spreadsheet would run as a formula is escaped. */
export function worklistCsv(tasks: Task[]): string {
  const rows = tasks.map((task) => ({
    Owner: task.owner,
    Client: task.name,
    Caller: task.caller,
    Gateway: task.gateway,
    Version: task.versions.join(" "),
    Builds: task.builds.join(" "),
    "Last use (UTC)": task.lastUsedAt,
    "What to do": task.mustDo,
    "Safe at the earliest": task.safeFrom && formatDay(task.safeFrom),
  }));
  return stringify(rows, {
    header: true,
    bom: true,
    escape_formulas: true,
    record_delimiter: "windows",
    quoted_match: /[\r\n]/,
  });
}
