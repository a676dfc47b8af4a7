import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { ClientGroup } from "@/lib/traffic/vocabulary";

export const GROUPS: Record<ClientGroup, { title: string; tone: Tone; meaning: string }> = {
  modern: {
    title: "Modern",
    tone: "good",
    meaning: "Works on 2026-07-28, and has left legacy versions alone for a day or more.",
  },
  legacyOnly: {
    title: "Legacy only",
    tone: "neutral",
    meaning: "Uses legacy versions, and has never asked for a modern one.",
  },
  uncertain: {
    title: "Uncertain",
    tone: "warn",
    meaning: "Uses both eras, asks for modern without getting it, or shows no version.",
  },
};

export function GroupBadge({ group }: { group: ClientGroup }): ReactNode {
  return (
    <span title={GROUPS[group].meaning} className="inline-flex tracking-normal">
      <Badge tone={GROUPS[group].tone}>{GROUPS[group].title}</Badge>
    </span>
  );
}
