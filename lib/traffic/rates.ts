import type { Figures } from "./schemas";
import type { Fault } from "./vocabulary";

function visibleFor({ requests, codeVisible, messageVisible }: Figures, fault: Fault): number {
  if (fault === "otherVersionRefusals") return messageVisible;
  // Every source shows some authorisation failures, but WAF alone too few to call it a rate.
  if (fault === "unauthorised") return codeVisible + messageVisible > 0 ? requests : 0;
  return codeVisible;
}

/** Out of the requests for which this fault would have shown. Nothing, if there are none. */
export function rateOf(figures: Figures, fault: Fault): { count: number; of: number } | undefined {
  const count = figures.faults[fault]?.count ?? 0;
  const of = Math.max(visibleFor(figures, fault), count);
  return of > 0 ? { count, of } : undefined;
}
