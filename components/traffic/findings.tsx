import { ArrowDownRight, Ban, CornerDownRight, FileQuestion, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Muted } from "@/components/ui/text";
import { formatCount } from "@/lib/base/format";
import type { Figures } from "@/lib/traffic/schemas";
import { FINDING_KINDS, FINDING_TITLES, type FindingKind } from "@/lib/traffic/vocabulary";

export const FINDING_LOOKS: Record<FindingKind, { tone: Tone; icon: LucideIcon; colour: string }> = {
  blocked: { tone: "bad", icon: Ban, colour: "var(--series-red)" },
  downgrade: { tone: "warn", icon: ArrowDownRight, colour: "var(--series-amber)" },
  missingHeader: { tone: "accent", icon: FileQuestion, colour: "var(--series-purple)" },
  fallback: { tone: "neutral", icon: CornerDownRight, colour: "var(--series-grey)" },
};

export function FindingBadge({ kind, count }: { kind: FindingKind; count?: number }): ReactNode {
  const { tone, icon: Icon } = FINDING_LOOKS[kind];
  return (
    <Badge tone={tone}>
      <Icon />
      {FINDING_TITLES[kind]}
      {count !== undefined && ` ${formatCount(count)}`}
    </Badge>
  );
}

export function FindingBadges({
  findings,
  hrefOf,
}: {
  findings: Figures["findings"];
  hrefOf?(kind: FindingKind): string;
}): ReactNode {
  const kinds = FINDING_KINDS.filter((kind) => findings[kind]);
  if (kinds.length === 0) return <Muted>–</Muted>;
  return (
    <span className="flex flex-wrap gap-x-1">
      {kinds.map((kind) => {
        const badge = <FindingBadge key={kind} kind={kind} count={findings[kind]} />;
        return hrefOf ? (
          <Link key={kind} href={hrefOf(kind)} className="flex h-6 items-center hover:opacity-80">
            {badge}
          </Link>
        ) : (
          badge
        );
      })}
    </span>
  );
}

/** Sorts the worst kind of finding first, then the most of it. */
export function severityOf({ findings }: Pick<Figures, "findings">): number {
  const worst = FINDING_KINDS.find((kind) => findings[kind]);
  return worst ? (FINDING_KINDS.length - FINDING_KINDS.indexOf(worst)) * 1e12 + (findings[worst] ?? 0) : 0;
}
