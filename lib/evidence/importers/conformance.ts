import { z } from "zod";
import { compareText } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import { text } from "@/lib/ingest/formats/values";
import { FIRST_MODERN_VERSION, isModern } from "@/lib/protocol/versions";
import type { BuiltIn, Subject } from "../catalogue";
import type { Result } from "../schemas";
import type { Outcome } from "../vocabulary";
import { type Report, type TextFile, unreadable } from "./report";

const checksFile = z.array(
  z.object({
    id: z.string().min(1),
    status: z.enum(["SUCCESS", "FAILURE", "WARNING", "SKIPPED", "INFO"]),
    timestamp: z.iso.datetime({ offset: true }).optional(),
    description: z.string().nullish(),
    errorMessage: z.string().nullish(),
    details: z
      .looseObject({ error: z.object({ message: z.string() }) })
      .optional()
      .catch(undefined),
  }),
);
type Check = z.output<typeof checksFile>[number] & { scenario: string };

/** The suite's files name no scenario: only their folder does. */
const FOLDER = /(?:^|\/)(auth\/)?(server-)?([^/]+?)(-\d{4}-\d\d-\d\dT[\d-]+Z)?\/[^/]+$/;

/** By `scenario/check`; the first match wins. The rest keep the suite's name. */
const CATALOGUE: [RegExp, BuiltIn][] = [
  [/^(server-)?initialize\/|^server-stateless\/.*implements-discover/, "discovery"],
  [/deterministic-order/, "stable-order"],
  [/^tools-list\//, "tool-listing"],
  [/^(tools_call|tools-call-simple-text)\//, "tool-call"],
  [/^tools-call-with-progress\//, "streaming"],
  [/^request-metadata\/.*version-header/, "version-header"],
  [/^(request-metadata|server-stateless)\/.*(populates-meta|meta-invalid)/, "request-meta"],
  [/^server-stateless\/.*header-mismatch|^http-(custom-header-server|header)-validation\//, "error-32020"],
  [/^server-stateless\/.*(undeclared|missing)-capability/, "error-32021"],
  [/^(request-metadata|server-stateless)\/.*supported-version/, "error-32022"],
  [/^server-stateless\/.*method-not-found/, "unknown-method"],
  [/^caching\/.*(tools-list|ttl)/, "cache-ttl"],
  [/^caching\/.*cache-scope/, "cache-scope"],
  [/^input-required-result-basic-elicitation\//, "elicitation"],
  [/^input-required-result-request-state\//, "input-required"],
  [/^tasks-lifecycle\//, "tasks"],
  [/^auth\/scope-step-up\//, "token-under-scoped"],
];

const MISSING_FIXTURE = /^Not testable:|\bTool '?[\w-]+'? not found/i;
/** Offering these is optional, so a server without them has nothing to test. */
const OPTIONAL_METHODS = /prompts|resources?-|completion|non-tool/;
/** Each step of these needs a fixture tool, and later steps fail in other words. */
const NEEDS_FIXTURES = /^(input-required-result|tasks)-/;
/** Passes whenever anything at all was sent. */
const SCHEMA_CHECK = "wire-schema-valid";

const saidBy = ({ errorMessage, details }: Check): string => errorMessage ?? details?.error.message ?? "";
const familyOf = ({ scenario }: Check): string | undefined => NEEDS_FIXTURES.exec(scenario)?.[1];

function outcomeOf(check: Check, withoutFixtures: Set<string | undefined>): Outcome {
  const { scenario, id, status } = check;
  if (status === "SKIPPED") return "skipped";
  const said = saidBy(check);
  if (MISSING_FIXTURE.test(said)) return "notTestable";
  if (status === "SUCCESS") return "passed";
  if (withoutFixtures.has(familyOf(check))) return "notTestable";
  if (/Method not found|got -32601/.test(said) && OPTIONAL_METHODS.test(`${scenario}/${id}`)) return "notTestable";
  // A warning is a SHOULD that was not met: no failure, and no pass.
  return status === "FAILURE" ? "failed" : "skipped";
}

function checksIn({ path, text: content }: TextFile, subject: Subject): Check[] {
  const [, auth = "", server, name] = FOLDER.exec(path) ?? [];
  if (name === undefined) throw unreadable(path, "the scenario is in its folder's name, so bring the folder.");
  if (Boolean(server) !== (subject === "gateway"))
    throw unreadable(
      path,
      server ? "it tests a server, so name no client." : "it tests a client, so name that client and its build.",
    );
  let json: unknown;
  try {
    json = JSON.parse(content);
  } catch {
    throw unreadable(path, "it is not valid JSON. Was it cut short?");
  }
  const parsed = checksFile.safeParse(json);
  if (parsed.success) return parsed.data.map((check) => ({ ...check, scenario: auth + name }));
  const [index, field] = parsed.error.issues[0]?.path ?? [];
  throw unreadable(
    path,
    index === undefined
      ? "it is not the suite's list of checks."
      : `check ${Number(index) + 1} has no valid ${String(field ?? "form")}.`,
  );
}

/** The suite adds a folder for each run, so only a scenario's latest one counts. */
function latestRuns(files: TextFile[]): TextFile[] {
  const oldestFirst = files.toSorted((a, b) => compareText(a.path, b.path));
  const timeOf = ({ path }: TextFile): string | undefined => FOLDER.exec(path)?.[4];
  return [...Map.groupBy(oldestFirst, (file) => file.path.replace(timeOf(file) ?? "", "")).values()].flatMap((runs) =>
    runs.filter(({ path }) => path === runs.at(-1)?.path),
  );
}

/** The checks.json files of one run of @modelcontextprotocol/conformance. */
export function readConformance(files: TextFile[], subject: Subject, version: string): Report {
  const checks = latestRuns(files).flatMap((file) => checksIn(file, subject));
  if (!isModern(version) && checks.some(({ id, status }) => id.startsWith("sep-2575") && status === "SUCCESS"))
    throw new Refusal("invalid", `These are checks of ${FIRST_MODERN_VERSION}, which say nothing of ${version}.`);

  const withoutFixtures = new Set(checks.filter((check) => MISSING_FIXTURE.test(saidBy(check))).map(familyOf));
  withoutFixtures.delete(undefined);
  const results = checks
    .filter(({ id, status }) => status !== "INFO" && !(id === SCHEMA_CHECK && status === "SUCCESS"))
    .map((check): Result => {
      const { scenario, id, description } = check;
      const outcome = outcomeOf(check, withoutFixtures);
      const known = CATALOGUE.find(([pattern]) => pattern.test(`${scenario}/${id}`))?.[1];
      const why = outcome === "passed" ? "" : `: ${saidBy(check) || description || check.status}`;
      return { scenario: known ?? `conformance:${text(scenario)}`, outcome, detail: `${text(id + why, 300)}.` };
    });
  return { results, times: checks.flatMap(({ timestamp }) => (timestamp ? Date.parse(timestamp) : [])) };
}
