import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { ClientRow } from "@/lib/traffic/schemas";
import type { ClientGroup } from "@/lib/traffic/vocabulary";

export const GROUPS: Record<ClientGroup, { title: string; tone: Tone; meaning: string }> = {
  modern: {
    title: "Modern",
    tone: "good",
    meaning:
      "Works on 2026-07-28 and has left legacy versions alone for a day, or each build has passed its tests on it.",
  },
  legacyOnly: {
    title: "Legacy only",
    tone: "neutral",
    meaning: "Uses legacy versions, and has never asked for a modern one or has failed its tests on it.",
  },
  uncertain: {
    title: "Uncertain",
    tone: "warn",
    meaning: "Uses both eras, asks for modern without getting it, shows no version, or its tests and traffic disagree.",
  },
};

export function GroupBadge({ group, groupFromEvidence }: Pick<ClientRow, "group" | "groupFromEvidence">): ReactNode {
  return (
    <span title={GROUPS[group].meaning} className="inline-flex tracking-normal">
      <Badge tone={GROUPS[group].tone}>
        {groupFromEvidence && <FlaskConical role="img" aria-label="By test evidence:" />}
        {GROUPS[group].title}
      </Badge>
    </span>
  );
}
