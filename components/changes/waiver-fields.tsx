import type { ReactNode } from "react";
import { Check, Input } from "@/components/ui/form";
import { formatCount, formatDay } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { Verdict, Waiver } from "@/lib/changes/schemas";
import { VerdictView } from "./verdict-view";

type Terms = Omit<Waiver, "key">;

/** By the key of a reason. It is kept apart from the fields, of which a long verdict draws only some. */
export type WaiverDraft = Record<string, Terms | undefined>;

/** Stands where a reason's key would, for the terms that waive them all. */
const ALL = "*";

export const draftOf = (waivers: Waiver[]): WaiverDraft =>
  Object.fromEntries(waivers.map(({ key, reason, expiresAt }) => [key, { reason, expiresAt: formatDay(expiresAt) }]));

const termsForAll = (draft: WaiverDraft, { reasons }: Verdict): Terms | undefined =>
  reasons.length > 1 ? draft[ALL] : undefined;

export function waiversIn(draft: WaiverDraft, verdict: Verdict): Waiver[] {
  return verdict.reasons.flatMap(({ key, text }) => {
    const terms = termsForAll(draft, verdict) ?? draft[key];
    if (terms && !(terms.reason.trim() && terms.expiresAt))
      throw new Error(`Say why this is waived, and until when: ${text}`);
    return terms ? { key, ...terms } : [];
  });
}

function Waive({
  label,
  terms,
  onChange,
}: {
  label: string;
  terms: Terms | undefined;
  onChange(terms: Terms | undefined): void;
}): ReactNode {
  const blank = { reason: "", expiresAt: formatDay(Date.now() + 7 * DAY) };
  return (
    <div className="mt-1.5 flex flex-wrap items-center gap-2">
      <Check checked={terms !== undefined} onChange={({ target }) => onChange(target.checked ? blank : undefined)}>
        {label}
      </Check>
      {terms && (
        <>
          <Input
            aria-label="Why this is acceptable"
            placeholder="Why this is acceptable"
            required
            maxLength={500}
            value={terms.reason}
            onChange={({ target }) => onChange({ ...terms, reason: target.value })}
            className="min-w-40! flex-1"
          />
          <span className="text-muted">until</span>
          <Input
            aria-label="Expiry of the waiver"
            type="date"
            required
            value={terms.expiresAt}
            onChange={({ target }) => onChange({ ...terms, expiresAt: target.value })}
          />
        </>
      )}
    </div>
  );
}

/** A verdict with the fields that waive its reasons, each on its own terms or all on the same. */
export function WaiverFields({
  verdict,
  draft,
  onChange,
}: {
  verdict: Verdict;
  draft: WaiverDraft;
  onChange(draft: WaiverDraft): void;
}): ReactNode {
  const waive = (key: string, label: string): ReactNode => (
    <Waive label={label} terms={draft[key]} onChange={(terms) => onChange({ ...draft, [key]: terms })} />
  );
  return (
    <>
      <VerdictView
        verdict={verdict}
        target="_blank"
        beside={({ key }) => !termsForAll(draft, verdict) && waive(key, "Waive")}
      />
      {verdict.reasons.length > 1 && (
        <div className="mt-2.5 border-t pt-1.5">
          {waive(ALL, `Waive all ${formatCount(verdict.reasons.length)} for one reason`)}
        </div>
      )}
    </>
  );
}
