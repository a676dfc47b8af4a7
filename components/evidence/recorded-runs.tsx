import type { ReactNode } from "react";
import type { Run } from "@/lib/evidence/schemas";
import { statusOf } from "@/lib/evidence/status";
import { outcomesInWords, testedSubject } from "@/lib/evidence/words";
import { CellLink } from "./cell-link";
import { StatusBadge } from "./status";

const RUNS_SHOWN = 50;

/** What has just been recorded, each with the way to its cell. */
export function RecordedRuns({ runs, onLeave }: { runs: Run[]; onLeave?(): void }): ReactNode {
  return (
    <ul
      aria-label="Recorded"
      onClickCapture={({ target }) => target instanceof HTMLAnchorElement && setTimeout(() => onLeave?.())}
    >
      {runs.slice(0, RUNS_SHOWN).map((run) => (
        <li key={run.id} className="flex flex-wrap items-center gap-x-3 border-t py-2">
          <span className="w-24">
            <StatusBadge status={statusOf(run.results, run.client ? "client" : "gateway", run.version)} />
          </span>
          <CellLink cell={{ client: run.client?.id, build: run.build ?? undefined, version: run.version }}>
            {testedSubject(run)} {run.build} on {run.version}
          </CellLink>
          <span className="text-muted">
            {run.results[0]?.scenario === "refusal" ? "not listed" : outcomesInWords(run.results)}
          </span>
        </li>
      ))}
      {runs.length > RUNS_SHOWN && <li className="border-t py-2 text-muted">and {runs.length - RUNS_SHOWN} more</li>}
    </ul>
  );
}
