import type { Use } from "./uses";

/** How a use of a removed version stands with the list that remains. */
export interface Standing {
  use: Use;
  /** `rhythmUnknown`: it was replaced by another build, but was seen too briefly to tell whether it runs again. */
  outcome: "moved" | "tested" | "rhythmUnknown" | "breaks";
  /** The caller has worked on a remaining version since. */
  hasSuccessor: boolean;
  /** This build has worked on a remaining version at some time. */
  recovers: boolean;
}

export const isExcused = ({ outcome }: Standing): boolean => outcome === "moved" || outcome === "tested";

/** @param isNamed Calls with neither a name nor a caller may be anyone's, so one cannot excuse another. */
export function standingsOf(
  uses: Use[],
  isNamed: boolean,
  removed: string[],
  remaining: string[],
  end: number,
): Standing[] {
  const remains = (version: string): boolean => remaining.includes(version);
  const standings: Standing[] = [];
  for (const use of uses) {
    if (!removed.includes(use.version)) continue;
    const isIdentified = isNamed || use.caller !== "";
    const hasSuccessor = isIdentified && use.callerWentOnTo.some(remains);
    let outcome: Standing["outcome"] = "breaks";
    if (hasSuccessor && end >= use.quietAt)
      outcome = use.isBrief && !use.buildWentOnTo.some(remains) ? "rhythmUnknown" : "moved";
    standings.push({ use, outcome, hasSuccessor, recovers: isIdentified && use.buildWorkedOn.some(remains) });
  }
  return standings;
}
