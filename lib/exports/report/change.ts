import { formatDay, formatMinute, plural } from "@/lib/base/format";
import type { Verdict } from "@/lib/changes/schemas";
import { deedOf, verdictInWords } from "@/lib/changes/words";
import { clientTitle } from "@/lib/clients/schemas";
import { versionsIn } from "@/lib/gateways/aws/configuration";
import { describeDiff, diffVersions } from "@/lib/gateways/version-diff";
import type { Dossier } from "../dossier";
import { type Content, type Html, html } from "./html";
import { factsOf, listOf, tableOf } from "./parts";

type Change = Dossier["changes"][number];

const alert = (text: string): Html => html`<span class="alert">${text}</span>`;
const utc = (time: string): string => `${formatMinute(time)} UTC`;

function reviewOf({ approval, isUndo }: Change): Content {
  if (!approval) return isUndo ? "None was needed: a rollback that one person may make." : "Not approved.";
  const { isOverride, byName, at, comment } = approval;
  return [isOverride ? alert("Overridden") : "Approved", ` by ${byName} at ${utc(at)}: “${comment}”`];
}

function verdictOf(verdict: Verdict): Content {
  const names = (clients: Verdict["moved"]): string => clients.map(clientTitle).join(", ");
  return [
    html`<b>${verdict.verdict}</b>, on ${formatDay(verdict.from)} to ${formatDay(verdict.to)}. ${verdictInWords(verdict)}`,
    listOf([
      ...verdict.reasons.map(({ key, text }) => html`${text} <code>${key}</code>`),
      ...(verdict.moved.length > 0 ? [`Had moved: ${names(verdict.moved)}.`] : []),
      ...(verdict.tested.length > 0 ? [`Excused by test evidence: ${names(verdict.tested)}.`] : []),
      ...verdict.adjustments,
    ]),
  ];
}

function readBackOf({ entries, appliedAt, alarm }: Change): Content {
  if (!appliedAt) return undefined;
  const { readBack } = JSON.parse(entries.findLast(({ action }) => action === "change.confirm")?.detail ?? "{}");
  if (!readBack)
    return "Applied outside Erawatch. The new list was then seen or declared; other fields were not compared.";
  return [
    `AWS reported ${readBack.status} with ${versionsIn(readBack).join(", ")}. `,
    alarm.length > 0 ? alert(`These fields also differed: ${alarm.join(", ")}.`) : "No other field differed.",
  ];
}

export function changeSection(change: Change): Html {
  const { id, state, before, after, reason, ticket, authorName, approval, waivers, criteria, appliedAt, probe, watch } =
    change;
  const rows = change.entries.map(({ sequence, at, actorName, action }) => [
    at,
    `${actorName} ${deedOf(action)}`,
    sequence,
  ]);
  const outcome = (result: string | null, text: string): Content => [
    result === "failed" ? alert("Failed. ") : "",
    text,
  ];
  return html`<h3>Change ${id}: ${describeDiff(diffVersions(before, after))} <span class="muted">(${state})</span></h3>
${factsOf({
  Before: before.join(", ") || "service default",
  After: after.join(", "),
  Proposed: `By ${authorName}: “${reason}”`,
  Ticket: ticket,
  Review: reviewOf(change),
  "Frozen verdict": approval && verdictOf(approval.verdict),
  Waivers: listOf(waivers.map((each) => html`<code>${each.key}</code> until ${utc(each.expiresAt)}: “${each.reason}”`)),
  Criteria: `Watched for ${plural(criteria.watchMinutes, "minute")}, ${criteria.autoRollback ? "with" : "without"} automatic rollback. It fails above ${plural(criteria.maxBlockedCallers, "newly blocked caller")}, or a rise in refusals of ${plural(criteria.maxRefusalRise, "point")}.`,
  Applied: appliedAt && utc(appliedAt),
  "Read-back": readBackOf(change),
  Probe: probe && outcome(probe.result, `${probe.result === "notRun" ? "Not run. " : ""}${probe.text}`),
  Watch:
    watch &&
    outcome(watch.result, `${watch.result === "failed" ? "" : `It is ${watch.result ?? "running"}. `}${watch.text}`),
  Note: change.note,
})}
${tableOf({ heading: ["Time", "What happened", "Audit entry"], rows }, "")}`;
}
