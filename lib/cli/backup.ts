import { backUp, restore } from "@/lib/server/backup";
import { print, printJson } from "./output";

const contents = (keys: string[]): string => new Intl.ListFormat("en-GB").format(["the database", ...keys]);

export async function backupCommand(file: string, { json }: { json?: boolean }): Promise<void> {
  const keys = await backUp(file);
  return json ? printJson({ file, keys }) : print(`Wrote ${contents(keys)} to ${file}.`);
}

export async function restoreCommand(file: string, { json }: { json?: boolean }): Promise<void> {
  const keys = await restore(file);
  if (json) return printJson({ file, keys });
  print(`Restored ${contents(keys)}.`);
  print("Changes that were scheduled then are due again. To look first, start with: erawatch serve --no-worker");
}
