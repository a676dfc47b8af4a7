import { unique } from "@/lib/base/collections";
import { DAY, iso } from "@/lib/base/time";
import { essentialsOf, type Subject } from "./catalogue";
import { type Cell, MAX_DETAIL, type Result } from "./schemas";
import { ORIGINS, type Origin, OUTCOMES, type Path, STALE_AFTER_DAYS, type Status } from "./vocabulary";

/** One result for each scenario: the worst of its checks, with what those checks said. */
export function worstOfEach(checks: Result[]): Result[] {
  return [...Map.groupBy(checks, ({ scenario }) => scenario)].map(([scenario, own]) => {
    const outcome = OUTCOMES.find((each) => own.some((check) => check.outcome === each)) ?? "skipped";
    const said = unique(own.filter((check) => check.outcome === outcome).map(({ detail }) => detail)).join(" ");
    return { scenario, outcome, detail: said.slice(0, MAX_DETAIL).toWellFormed().trim() };
  });
}

/** Where a scenario stands on one path: its latest pass or failure, else its latest result. */
export interface Standing extends Result {
  path: Path;
  origin: Origin;
  runId: number;
  testedAt: number;
}

export interface Judged extends Cell {
  scenarios: (Standing & { isStale: boolean })[];
  missing: string[];
}

export interface Circumstances {
  subject: Subject;
  version: string;
  now: number;
  /** Of a gateway, whose results describe one revision of it. */
  revision?: { since: number; supportedVersions: string[] };
}

/** A gateway either serves a version or refuses it, and results of the one say nothing of the other. */
function scopeOf(standings: Standing[], { subject, version, revision }: Circumstances): [Standing[], string[]] {
  if (subject === "client") return [standings, essentialsOf(subject, version)];
  const latest = standings.reduce((time, { testedAt }) => Math.max(time, testedAt), 0);
  const isRefused = revision?.supportedVersions.length
    ? !revision.supportedVersions.includes(version)
    : standings.some(({ scenario, testedAt }) => scenario === "refusal" && testedAt === latest);
  return [
    standings.filter(({ scenario }) => (scenario === "refusal") === isRefused),
    isRefused ? ["refusal"] : essentialsOf(subject, version),
  ];
}

/** The status of one cell of the matrix. */
export function judge(standings: Standing[], circumstances: Circumstances): Judged {
  const { version, now, revision } = circumstances;
  const [relevant, essentials] = scopeOf(standings, circumstances);
  const freshFrom = Math.max(now - STALE_AFTER_DAYS * DAY, revision?.since ?? 0);
  const scenarios = relevant.map((standing) => ({ ...standing, isStale: standing.testedAt < freshFrom }));
  // A failure stands until it is tested again, however old it is.
  const failures = scenarios.filter(({ outcome }) => outcome === "failed");
  const passes = scenarios.filter(({ outcome }) => outcome === "passed");
  const fresh = passes.filter(({ isStale }) => !isStale);
  const lacking = (among: Standing[]): string[] =>
    essentials.filter((id) => !among.some(({ scenario }) => scenario === id));

  let [status, grounds]: [Status, Standing[]] = ["untested", []];
  if (failures.length > 0) [status, grounds] = ["failed", failures];
  else if (lacking(fresh).length === 0)
    [status, grounds] = ["passed", fresh.filter(({ scenario }) => essentials.includes(scenario))];
  else if (passes.length > 0) [status, grounds] = [fresh.length && lacking(passes).length ? "partly" : "stale", passes];
  return {
    version,
    status,
    origin: ORIGINS.findLast((origin) => grounds.some((each) => each.origin === origin)) ?? null,
    testedAt: grounds.length > 0 ? iso(grounds.reduce((time, { testedAt }) => Math.max(time, testedAt), 0)) : null,
    scenarios,
    missing: lacking(fresh),
  };
}

/** The status that one run's results would give a cell by themselves. */
export function statusOf(results: Result[], subject: Subject, version: string): Status {
  const alone = { path: subject, origin: "observed", runId: 0, testedAt: 0 } as const;
  return judge(
    results.map((result) => ({ ...result, ...alone })),
    { subject, version, now: 0 },
  ).status;
}

export const hasPassed = ({ scenarios }: Pick<Judged, "scenarios">, id: string): boolean =>
  scenarios.some(({ scenario, outcome, isStale }) => scenario === id && outcome === "passed" && !isStale) &&
  !scenarios.some(({ scenario, outcome }) => scenario === id && outcome === "failed");
