import { type ReactNode, useState } from "react";
import { Check, type Entries, Input } from "@/components/ui/form";
import { formatCount, formatDay } from "@/lib/base/format";
import { DAY } from "@/lib/base/time";
import type { Verdict, Waiver } from "@/lib/changes/schemas";
import { VerdictView } from "./verdict-view";

/** Stands where a reason's key would, in the names of the fields that waive them all. */
const ALL = "*";

function Terms({ reasonKey, waiver }: { reasonKey: string; waiver?: Waiver }): ReactNode {
  return (
    <>
      <Input
        name={`why ${reasonKey}`}
        aria-label="Why this is acceptable"
        placeholder="Why this is acceptable"
        required
        maxLength={500}
        defaultValue={waiver?.reason}
        className="min-w-40! flex-1"
      />
      <span className="text-muted">until</span>
      <Input
        name={`until ${reasonKey}`}
        aria-label="Expiry of the waiver"
        type="date"
        required
        defaultValue={formatDay(waiver?.expiresAt ?? Date.now() + 7 * DAY)}
      />
    </>
  );
}

function OneWaiver({ reasonKey, waiver }: { reasonKey: string; waiver?: Waiver }): ReactNode {
  const [isWaived, setWaived] = useState(waiver !== undefined);
  return (
    <div className="mt-1.5 flex flex-wrap items-center gap-2">
      <Check name="waive" value={reasonKey} checked={isWaived} onChange={({ target }) => setWaived(target.checked)}>
        Waive
      </Check>
      {isWaived && <Terms reasonKey={reasonKey} waiver={waiver} />}
    </div>
  );
}

/** A verdict with the fields that waive its reasons, each on its own terms or all on the same. */
export function WaiverFields({ verdict, waivers }: { verdict: Verdict; waivers: Waiver[] }): ReactNode {
  const [wantsAll, setWantsAll] = useState(false);
  const hasSeveral = verdict.reasons.length > 1;
  const waivesAll = wantsAll && hasSeveral;
  return (
    <>
      <VerdictView
        verdict={verdict}
        target="_blank"
        beside={({ key }) =>
          waivesAll ? (
            <input type="hidden" name="waive" value={key} />
          ) : (
            <OneWaiver reasonKey={key} waiver={waivers.find((waiver) => waiver.key === key)} />
          )
        }
      />
      {hasSeveral && (
        <div className="mt-2.5 flex flex-wrap items-center gap-2 border-t pt-3">
          <Check checked={waivesAll} onChange={({ target }) => setWantsAll(target.checked)}>
            Waive all {formatCount(verdict.reasons.length)} for one reason
          </Check>
          {waivesAll && <Terms reasonKey={ALL} />}
        </div>
      )}
    </>
  );
}

export function waiversIn({ text, has, data }: Entries): Waiver[] {
  return data.getAll("waive").map((key) => {
    const terms = has(`why ${ALL}`) ? ALL : key;
    return { key: String(key), reason: text(`why ${terms}`), expiresAt: text(`until ${terms}`) };
  });
}
