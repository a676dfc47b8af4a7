import { plural } from "@/lib/base/format";
import type { Verdict } from "./schemas";

export function verdictInWords({ verdict, breaks, disrupted, reasons }: Verdict): string {
  if (verdict === "safe") return "Nobody seen in the window would break.";
  if (verdict === "unknown") return `The data cannot exclude harm, for ${plural(reasons.length, "reason")}.`;
  const broken = breaks.length - disrupted.length;
  const parts = [
    broken > 0 && plural(broken, "client breaks", "clients break"),
    disrupted.length > 0 && `${plural(disrupted.length, "client is", "clients are")} disrupted until reconnecting`,
  ];
  return `${parts.filter(Boolean).join(", and ") || "Legacy calls would be refused"}.`;
}

const DEEDS: Record<string, string> = {
  propose: "proposed it",
  undo: "started this rollback",
  edit: "edited it",
  approve: "approved it",
  override: "overrode the review",
  reject: "rejected it",
  cancel: "withdrew it",
  schedule: "had it applied",
  postpone: "put it off",
  stop: "stopped it",
  send: "sent it to AWS",
  handOver: "handed it over",
  confirm: "confirmed the new list",
  alarm: "raised an alarm",
  probe: "noted the probe's result",
  endWatch: "ended the watch",
  goStale: "marked it stale",
  fail: "gave up",
  failRollback: "could not roll back",
};

/** What an audit entry of a change says that its actor did. */
export const deedOf = (action: string): string => DEEDS[action.replace("change.", "")] ?? action;
