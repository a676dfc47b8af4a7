import { CircleCheck, CircleDashed, CircleMinus, CircleSlash, CircleX, History, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { type Outcome, type Status, WORDS } from "@/lib/evidence/vocabulary";

const LOOKS: Record<Status | Outcome, [Tone, LucideIcon]> = {
  passed: ["good", CircleCheck],
  failed: ["bad", CircleX],
  partly: ["warn", CircleDashed],
  stale: ["warn", History],
  untested: ["neutral", CircleMinus],
  skipped: ["neutral", CircleMinus],
  notTestable: ["neutral", CircleSlash],
};

export function StatusBadge({ status, children }: { status: Status | Outcome; children?: ReactNode }): ReactNode {
  const [tone, Icon] = LOOKS[status];
  return (
    <Badge tone={tone}>
      <Icon />
      {children ?? WORDS[status]}
    </Badge>
  );
}
