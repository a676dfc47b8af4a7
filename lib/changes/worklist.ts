import { csvFile } from "@/lib/base/csv-output";
import { formatDay } from "@/lib/base/format";
import type { Affected, Retiring } from "./schemas";

export interface Task extends Affected {
  gateway: string;
}

export const tasksIn = (gateways: Pick<Retiring, "id" | "breaks">[]): Task[] =>
  gateways.flatMap(({ id, breaks }) => breaks.map((client) => ({ ...client, gateway: id })));

export const worklistCsv = (tasks: Task[]): string =>
  csvFile(
    [
      "Owner",
      "Client",
      "Caller",
      "Gateway",
      "Version",
      "Builds",
      "Last use (UTC)",
      "What to do",
      "Safe at the earliest",
    ],
    tasks.map((task) => [
      task.owner,
      task.name,
      task.caller,
      task.gateway,
      task.versions.join(" "),
      task.builds.join(" "),
      task.lastUsedAt,
      task.mustDo,
      task.safeFrom && formatDay(task.safeFrom),
    ]),
  );
