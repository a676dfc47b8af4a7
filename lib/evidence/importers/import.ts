import type { Actor } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { isRefusal, Refusal } from "@/lib/base/errors";
import { formatCount } from "@/lib/base/format";
import type { Scenario } from "../catalogue";
import { jsonAttachment, type NewRun, recordRuns } from "../record";
import { allScenarios } from "../scenarios";
import { type importResults, MAX_RESULTS, type Run } from "../schemas";
import { readConformance } from "./conformance";
import { readResultsCsv } from "./csv";
import { readJunit } from "./junit";
import type { TextFile } from "./report";

type Import = Parsed<typeof importResults>["body"];
type Kind = "conformance" | "junit" | "csv";

const MAX_RUNS = 1000;

function kindOf({ path, text }: TextFile): Kind {
  const [first] = /\S/.exec(text) ?? [];
  if (first === undefined) throw new Refusal("unreadable", `${path} is empty. Nothing was stored.`);
  if (first === "<") return "junit";
  return first === "{" || /\.json$/i.test(path) || /^\s*\[\s*[{\]]/.test(text) ? "conformance" : "csv";
}

function runsIn(kind: Kind, files: TextFile[], given: Omit<Import, "files">, scenarios: Scenario[]): NewRun[] {
  if (kind === "csv") {
    return files.flatMap(({ path, text }) => {
      try {
        return readResultsCsv(text, scenarios, given);
      } catch (error) {
        throw isRefusal(error) ? new Refusal(error.code, `${path}: ${error.message}`) : error;
      }
    });
  }
  const { version, client, attachments } = given;
  if (!version) throw new Refusal("invalid", "These files do not say which protocol version was tested. Name it.");
  const { results, times } =
    kind === "junit"
      ? readJunit(files, new Set(scenarios.map(({ id }) => id)))
      : readConformance(files, client ? "client" : "gateway", version);
  if (results.length > MAX_RESULTS)
    throw new Refusal("tooLarge", `Import at most ${formatCount(MAX_RESULTS)} results at once.`);
  // The oldest, since a run is no fresher than that; and a time without a zone may lie hours ahead.
  const testedAt = given.testedAt ?? times.reduce((a, b) => Math.min(a, b), Date.now());
  const digests = files.map(({ path, text }) => ({ path, sha256: sha256(text) }));
  const attached = [...attachments, jsonAttachment("imported-files.json", digests)];
  return results.length === 0 ? [] : [{ ...given, version, way: kind, results, testedAt, attachments: attached }];
}

export function readImport({ files, ...given }: Import, scenarios: Scenario[]): NewRun[] {
  const cleaned = files.map(({ path, text }) => ({ path: path.replaceAll("\\", "/"), text }));
  const runs = [...Map.groupBy(cleaned, kindOf)].flatMap(([kind, own]) => runsIn(kind, own, given, scenarios));
  if (runs.length === 0) throw new Refusal("unreadable", "These files hold no results. Nothing was stored.");
  if (runs.length > MAX_RUNS) throw new Refusal("tooLarge", `Import at most ${formatCount(MAX_RUNS)} runs at once.`);
  if (runs.length > 1 && given.supersedes)
    throw new Refusal("invalid", `A correction is one run, and these files hold ${runs.length}.`);
  return runs;
}

export async function importFiles(actor: Actor, gatewayId: string, request: Import): Promise<{ runs: Run[] }> {
  return recordRuns(actor, gatewayId, readImport(request, await allScenarios()));
}
