import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import type { Scenario } from "@/lib/evidence/catalogue";
import { listScenarios, type Result } from "@/lib/evidence/schemas";
import { OUTCOMES } from "@/lib/evidence/vocabulary";
import { StatusBadge } from "./status";

export const useScenarios = (): Scenario[] => useRead(listScenarios, {}).data?.scenarios ?? [];

/** Worst first. */
export function Results<Each extends Result & { isStale?: boolean; path?: string }>({
  results,
  beside,
}: {
  results: Each[];
  beside?(result: Each): ReactNode;
}): ReactNode {
  const scenarios = useScenarios();
  return (
    <ul aria-label="Scenarios">
      {results
        .toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome))
        .map((result) => {
          const { scenario, outcome, detail, isStale, path } = result;
          const known = scenarios.find(({ id }) => id === scenario);
          return (
            <li
              key={`${scenario} ${path}`}
              className="grid grid-cols-[6.5rem_minmax(0,1fr)] items-start justify-items-start gap-x-2 border-t py-2"
            >
              <StatusBadge status={isStale && outcome === "passed" ? "stale" : outcome} />
              <div className="w-full break-words">
                <span className="font-medium" title={known?.meaning}>
                  {known?.title ?? scenario}
                  {detail && ":"}
                </span>{" "}
                <span className="text-muted">{detail}</span>
                {beside && <p className="text-muted text-xs">{beside(result)}</p>}
              </div>
            </li>
          );
        })}
    </ul>
  );
}
