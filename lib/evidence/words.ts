import { clientTitle } from "@/lib/clients/schemas";
import type { Result, Run } from "./schemas";
import { OUTCOMES, WORDS } from "./vocabulary";

export const testedSubject = ({ client }: Pick<Run, "client">): string =>
  client ? clientTitle(client) : "The gateway";

/** Such as: 1 failed, 6 passed. */
export const outcomesInWords = (results: Result[]): string =>
  OUTCOMES.flatMap((outcome) => {
    const count = results.filter((result) => result.outcome === outcome).length;
    return count > 0 ? `${count} ${WORDS[outcome].toLowerCase()}` : [];
  }).join(", ");
