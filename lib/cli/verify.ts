import { formatMinute, plural } from "@/lib/base/format";
import { verifyBundle } from "@/lib/exports/verify";
import { readText } from "./files";
import { print, printJson } from "./output";

/** Returns the exit status. */
export async function verifyCommand(path: string, { key, json }: { key: string; json?: boolean }): Promise<number> {
  const result = await verifyBundle(path, await readText(key));
  if (json) printJson(result);
  else if (!result.intact) print(`NOT INTACT. ${result.fault}`);
  else {
    const { gateway, change, from, to, exportedAt, exportedBy, audit } = result.bundle;
    print(
      `Intact, and signed by this key: ${plural(result.files, "file")}, ${plural(audit.entries, "audit entry", "audit entries")}.`,
    );
    print(`${gateway}${change ? `, change ${change}` : ""}, ${formatMinute(from)} to ${formatMinute(to)} UTC.`);
    print(`Exported by ${JSON.stringify(exportedBy)} at ${formatMinute(exportedAt)} UTC.`);
  }
  return result.intact ? 0 : 1;
}
