import { CircleCheck, CircleHelp, CircleX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Version } from "@/components/traffic/versions";
import { Badge, type Tone } from "@/components/ui/badge";
import { Muted } from "@/components/ui/text";
import type { ChangeState, Level, ListedChange } from "@/lib/changes/schemas";
import { diffVersions } from "@/lib/gateways/version-diff";

const LEVELS: Record<Level, [title: string, Tone, LucideIcon]> = {
  safe: ["Safe", "good", CircleCheck],
  unknown: ["Unknown", "warn", CircleHelp],
  unsafe: ["Unsafe", "bad", CircleX],
};

export function LevelBadge({ level, children }: { level: Level; children?: ReactNode }): ReactNode {
  const [title, tone, Icon] = LEVELS[level];
  return (
    <Badge tone={tone}>
      <Icon />
      {children ?? title}
    </Badge>
  );
}

const STATES: Record<ChangeState, [title: string, Tone]> = {
  proposed: ["Awaiting review", "accent"],
  approved: ["Approved", "good"],
  scheduled: ["Scheduled", "accent"],
  applying: ["Applying", "accent"],
  handedOver: ["Handed over", "accent"],
  watching: ["Applied, watching", "accent"],
  done: ["Applied", "neutral"],
  failed: ["Failed", "bad"],
  rejected: ["Rejected", "neutral"],
  cancelled: ["Cancelled", "neutral"],
  stale: ["Stale", "warn"],
};

const RESULTS = {
  healthy: ["Applied, healthy", "good"],
  inconclusive: ["Applied, watch inconclusive", "warn"],
  failed: ["Applied, watch failed", "bad"],
} as const;

export function StateBadges({
  change: { state, watch, isOverride, alarm, isUndo },
}: {
  change: ListedChange;
}): ReactNode {
  const [title, tone] = state === "done" && watch?.result ? RESULTS[watch.result] : STATES[state];
  return (
    <span className="inline-flex flex-wrap gap-1 tracking-normal">
      <Badge tone={tone}>{title}</Badge>
      {isUndo && <Badge>Rollback</Badge>}
      {isOverride && <Badge tone="bad">Override</Badge>}
      {alarm.length > 0 && <Badge tone="bad">Alarm</Badge>}
    </span>
  );
}

/** With `whole`, the versions that stay are shown too. */
export function ListDiff({ before, after, whole }: { before: string[]; after: string[]; whole?: boolean }): ReactNode {
  const { added, removed } = diffVersions(before, after);
  const shown = [...(whole ? after : added), ...removed].sort();
  if (shown.length === 0) return <Muted>{after.length === 0 ? "Service default, unknown" : "No difference"}</Muted>;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-3 gap-y-1">
      {shown.map((version) =>
        added.includes(version) || removed.includes(version) ? (
          <Badge key={version} tone={added.includes(version) ? "good" : "bad"}>
            {added.includes(version) ? "+" : "−"} {version}
          </Badge>
        ) : (
          <Version key={version} version={version} />
        ),
      )}
    </span>
  );
}
