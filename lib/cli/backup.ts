import { backUp, restore } from "@/lib/server/backup";
import { print, printJson } from "./output";

const contents = ({ hasSigningKey }: { hasSigningKey: boolean }): string =>
  hasSigningKey ? "the database and the signing key" : "the database (no signing key has been made yet)";

export async function backupCommand(file: string, { json }: { json?: boolean }): Promise<void> {
  const result = await backUp(file);
  return json ? printJson({ file, ...result }) : print(`Wrote ${contents(result)} to ${file}.`);
}

export async function restoreCommand(file: string, { json }: { json?: boolean }): Promise<void> {
  const result = await restore(file);
  if (json) return printJson({ file, ...result });
  print(`Restored ${contents(result)}.`);
  print("Changes that were scheduled then are due again. To look first, start with: erawatch serve --no-worker");
}
