import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Refusal } from "@/lib/base/errors";
import { formatCount } from "@/lib/base/format";
import { isResultsFile } from "@/lib/evidence/importers/files";
import { type Graded, getMatrix, importResults, type Run } from "@/lib/evidence/schemas";
import { OUTCOMES, type Path, WORDS } from "@/lib/evidence/vocabulary";
import { outcomesInWords, testedSubject } from "@/lib/evidence/words";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { orUnreadable, readBytes, readText } from "./files";
import { print, printJson, table } from "./output";

export function printGraded({ version, results }: Graded, heading: string = outcomesInWords(results)): void {
  print(`\n${version}: ${heading}`);
  const worstFirst = results.toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  for (const { outcome, scenario, detail } of worstFirst)
    print(`  ${WORDS[outcome].toLowerCase().padEnd(12)}  ${scenario.padEnd(18)}  ${detail}`.trimEnd());
}

export async function matrixCommand(id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { api } = connect();
  const matrix = await api(getMatrix, { params: { gatewayId: (await chooseGateway(api, id)).id }, query: {} });
  if (json) return printJson(matrix);
  const rows = matrix.rows.map((row) => [
    testedSubject(row),
    row.build ?? "",
    ...row.cells.map(({ status, workingCalls }) =>
      [status === "untested" ? "-" : status, workingCalls > 0 && `(${formatCount(workingCalls)})`]
        .filter(Boolean)
        .join(" "),
    ),
  ]);
  print(`${table(["Tested", "Build", ...matrix.versions], rows)}\n\nIn brackets: working calls in the last 30 days.`);
}

async function resultsFilesIn(path: string): Promise<string[]> {
  if (!(await orUnreadable(path, stat(path))).isDirectory()) return [path];
  const found = (await readdir(path, { recursive: true })).filter(isResultsFile).sort();
  if (found.length === 0) throw new Refusal("unreadable", `${path} holds no checks.json, XML or CSV file.`);
  return found.map((name) => join(path, name));
}

/** A scenario is named by up to two folders. The rest of a path is nobody's business. */
const tailOf = (path: string): string =>
  basename(path) === "checks.json" ? relative(dirname(dirname(dirname(resolve(path)))), path) : basename(path);

interface ImportOptions {
  gateway?: string;
  protocol?: string;
  client?: string;
  caller?: string;
  build?: string;
  path?: Path;
  note?: string;
  link?: string[];
  attach?: string[];
  supersedes?: number;
  json?: boolean;
}

function printRuns(runs: Run[]): void {
  const rows = runs.map((run) => [
    String(run.id),
    testedSubject(run),
    run.build ?? "",
    run.version,
    outcomesInWords(run.results),
  ]);
  print(table(["Run", "Tested", "Build", "Version", "Scenarios"], rows));
}

export async function importCommand(paths: string[], options: ImportOptions): Promise<void> {
  const { gateway, protocol: version, client: name, caller, link: links, attach = [], json, ...rest } = options;
  const { api } = connect();
  const [files, attachments] = [[], []] as [{ path: string; text: string }[], { name: string; content: string }[]];
  for (const given of paths)
    for (const path of await resultsFilesIn(given)) files.push({ path: tailOf(path), text: await readText(path) });
  for (const path of attach)
    attachments.push({ name: basename(path), content: (await readBytes(path)).toString("base64") });
  const { runs } = await api(importResults, {
    params: { gatewayId: (await chooseGateway(api, gateway)).id },
    body: { ...rest, version, client: name ? { name, caller } : undefined, links, attachments, files },
  });
  if (json) printJson({ runs });
  else printRuns(runs);
}
