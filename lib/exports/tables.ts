import { sum, unique } from "@/lib/base/collections";
import type { CsvCell } from "@/lib/base/csv-output";
import { formatShare, plural } from "@/lib/base/format";
import { clientTitle } from "@/lib/clients/schemas";
import { WORDS } from "@/lib/evidence/vocabulary";
import { testedSubject } from "@/lib/evidence/words";
import { describeDiff, diffVersions } from "@/lib/gateways/version-diff";
import { byNewest } from "@/lib/protocol/versions";
import { modernCalls, showsFindings } from "@/lib/traffic/headline";
import { FINDING_KINDS, FINDING_TITLES, REFUSALS } from "@/lib/traffic/vocabulary";
import type { Dossier } from "./dossier";

/** One subject of a bundle: its CSV file, its table in the report, and all of it for the JSON file. */
export interface Table {
  heading: string[];
  rows: CsvCell[][];
  data: unknown;
}

function table<Row>(rows: Row[], columns: Record<string, (row: Row) => CsvCell>, data: unknown = rows): Table {
  return {
    heading: Object.keys(columns),
    rows: rows.map((row) => Object.values(columns).map((cell) => cell(row))),
    data,
  };
}

const columnsFor = <Row>(
  keys: readonly string[],
  title: (key: string) => string,
  cell: (row: Row, key: string) => CsvCell,
): Record<string, (row: Row) => CsvCell> =>
  Object.fromEntries(keys.map((key) => [title(key), (row: Row) => cell(row, key)]));

const countIn = (counts: object, key: string): number => (Object.hasOwn(counts, key) ? Reflect.get(counts, key) : 0);

export const versionsOf = ({ summary }: Dossier): string[] =>
  unique([...Object.keys(summary.workingCalls), ...summary.versions.map(({ version }) => version)]).sort(byNewest);

type Name =
  | "changes"
  | "waivers"
  | "verdicts"
  | "revisions"
  | "retired"
  | "adoption"
  | "clients"
  | "gaps"
  | "matrix"
  | "evidence";

export function tablesOf(dossier: Dossier): Record<Name, Table> {
  const { changes, revisions, retired, series, summary, sources, matrix, runs } = dossier;
  type Figures = Dossier["series"]["points"][number] | Dossier["summary"]["clients"][number];
  const visible = (count: number, isVisible: boolean): CsvCell => (isVisible || count > 0 ? count : "not visible");
  const figures = {
    Requests: (row: Figures) => row.requests,
    ...columnsFor<Figures>(
      versionsOf(dossier),
      (version) => `Calls on ${version}`,
      (row, version) => countIn(row.workingCalls, version),
    ),
    "Modern share": ({ workingCalls }: Figures) =>
      formatShare(modernCalls(workingCalls), sum(Object.values(workingCalls))),
    ...columnsFor<Figures>(
      REFUSALS.slice(0, 3),
      (code) => `Errors ${code}`,
      (row, code) => visible(countIn(row.errors, code), row.codeVisible > 0),
    ),
    ...columnsFor<Figures>(
      FINDING_KINDS,
      (kind) => Reflect.get(FINDING_TITLES, kind),
      (row, kind) => visible(countIn(row.findings, kind), showsFindings(summary.coverage)),
    ),
  };
  return {
    changes: table(changes, {
      Change: ({ id }) => id,
      State: ({ state }) => state,
      Before: ({ before }) => before.join(" "),
      After: ({ after }) => after.join(" "),
      Difference: ({ before, after }) => describeDiff(diffVersions(before, after)),
      Reason: ({ reason }) => reason,
      Ticket: ({ ticket }) => ticket,
      "Proposed by": ({ authorName }) => authorName,
      "Proposed at": ({ createdAt }) => createdAt,
      Review: ({ approval, isUndo }) =>
        approval ? (approval.isOverride ? "override" : "approved") : isUndo ? "one-step rollback" : "none",
      "Reviewed by": ({ approval }) => approval?.byName,
      "Reviewed at": ({ approval }) => approval?.at,
      Comment: ({ approval }) => approval?.comment,
      "Frozen verdict": ({ approval }) => approval?.verdict.verdict,
      "Applied at": ({ appliedAt }) => appliedAt,
      "Other fields that differed": ({ alarm }) => alarm.join(" "),
      Probe: ({ probe }) => probe?.result,
      Watch: ({ watch }) => watch?.result,
    }),
    waivers: table(
      changes.flatMap(({ id, waivers }) => waivers.map((waiver) => ({ change: id, ...waiver }))),
      {
        Change: (row) => row.change,
        Waives: (row) => row.key,
        Reason: (row) => row.reason,
        Expires: (row) => row.expiresAt,
      },
    ),
    verdicts: table(
      changes.flatMap(({ id, approval }) => (approval ? { change: id, ...approval.verdict } : [])),
      {
        Change: (row) => row.change,
        Verdict: (row) => row.verdict,
        From: (row) => row.from,
        To: (row) => row.to,
        Break: (row) => row.breaks.map(clientTitle).join("; "),
        Moved: (row) => row.moved.map(clientTitle).join("; "),
        "Excused by evidence": (row) => row.tested.map(clientTitle).join("; "),
        Reasons: (row) => row.reasons.map(({ text }) => text).join(" "),
      },
    ),
    revisions: table(
      revisions.toReversed().map(({ rollback: _, ...revision }) => revision),
      {
        Since: ({ since }) => since,
        Versions: ({ supportedVersions }) => supportedVersions.join(", ") || "service default",
        Origin: ({ origin, changeId }) => (changeId ? `change ${changeId}` : origin),
        By: ({ by }) => by ?? "not known",
        Why: ({ why }) => why,
      },
    ),
    retired: table(retired, {
      Version: ({ version }) => version,
      Retired: ({ retiredAt }) => retiredAt,
      "Last accepted": ({ lastAcceptedAt }) => lastAcceptedAt ?? "never seen",
      "Requests since": ({ requestsSince }) => requestsSince,
      "Accepted since": ({ acceptedSince }) => acceptedSince,
      "Calls of unclear version": ({ unclearSince }) => unclearSince,
      "Gaps since": ({ gapsSince }) => gapsSince.length,
      "Time vouched for": ({ vouchedShare }) => (vouchedShare === null ? "no data yet" : formatShare(vouchedShare, 1)),
    }),
    adoption: table(
      series.points.filter(({ requests }) => requests > 0),
      { Start: ({ start }) => start, ...figures },
      series,
    ),
    clients: table(
      [...summary.clients, ...summary.moreClients],
      {
        Client: clientTitle,
        Owner: ({ owner }) => owner,
        Group: ({ group }) => group,
        ...figures,
        "Last seen": ({ lastSeen }) => lastSeen,
      },
      summary,
    ),
    gaps: table(sources.gaps, { From: ({ from }) => from, To: ({ to }) => to }, sources),
    matrix: table(
      matrix.rows,
      {
        Tested: testedSubject,
        Build: ({ build }) => build,
        ...columnsFor<(typeof matrix.rows)[number]>(matrix.versions, String, ({ cells }, version) => {
          const { status = "untested", origin, workingCalls } = cells.find((cell) => cell.version === version) ?? {};
          return [WORDS[status], origin && WORDS[origin].toLowerCase(), workingCalls && plural(workingCalls, "call")]
            .filter(Boolean)
            .join(", ");
        }),
      },
      matrix,
    ),
    evidence: table(
      runs.flatMap((run) => run.results.map((result) => ({ ...run, ...result }))),
      {
        Run: ({ id }) => id,
        Tested: testedSubject,
        Build: ({ build }) => build,
        Version: ({ version }) => version,
        Scenario: ({ scenario }) => scenario,
        Outcome: ({ outcome }) => WORDS[outcome],
        Detail: ({ detail }) => detail,
        Path: ({ path }) => WORDS[path],
        Origin: ({ origin }) => WORDS[origin],
        "Tested at": ({ testedAt }) => testedAt,
        "Recorded by": ({ recordedBy }) => recordedBy,
        "Superseded by": ({ supersededBy }) => supersededBy,
      },
      runs,
    ),
  };
}
