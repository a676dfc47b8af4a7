import type { Change, Reason, Verdict, Waiver } from "./schemas";

export function unwaived({ reasons }: Verdict, waivers: Waiver[], now: number): Reason[] {
  const waived = new Set(waivers.filter(({ expiresAt }) => Date.parse(expiresAt) > now).map(({ key }) => key));
  return reasons.filter(({ key }) => !waived.has(key));
}

/** What is worse now than when the change was approved. Empty if it may go ahead. */
export function worsenings(
  { approval, waivers }: Pick<Change, "approval" | "waivers">,
  current: Verdict,
  now: number,
): string[] {
  if (!approval) return ["It has no approval."];
  const accepted = new Map(approval.verdict.reasons.map(({ key, level }) => [key, level]));
  const isNew = ({ key, level }: Reason): boolean =>
    !accepted.has(key) || (level === "unsafe" && accepted.get(key) !== "unsafe");
  const lapsed = new Set(approval.isOverride ? [] : unwaived(current, waivers, now));
  return [
    ...current.reasons.flatMap((reason) =>
      isNew(reason) ? reason.text : lapsed.has(reason) ? `Its waiver has expired: ${reason.text}` : [],
    ),
    ...current.adjustments.filter((adjustment) => !approval.verdict.adjustments.includes(adjustment)),
  ];
}
