import { ArrowDownRight, Ban, CornerDownRight, FileQuestion, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";
import { Muted, NotVisible } from "@/components/ui/text";
import { formatCount } from "@/lib/base/format";
import { showsFindings } from "@/lib/traffic/headline";
import type { Figures, Summary } from "@/lib/traffic/schemas";
import { BLIND_SPOTS } from "@/lib/traffic/source-kinds";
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
  areVisible,
  hrefOf,
}: {
  findings: Figures["findings"];
  areVisible: boolean;
  hrefOf?(kind: FindingKind): string;
}): ReactNode {
  const kinds = FINDING_KINDS.filter((kind) => findings[kind]);
  if (kinds.length === 0) return areVisible ? <Muted>–</Muted> : <NotVisible />;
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

export const findingsAreVisible = ({ coverage, withoutFindings }: Summary): boolean =>
  !withoutFindings && showsFindings(coverage);

/** Says that there are none only where some would have shown. */
export function NoFindings({ summary, title }: { summary: Summary; title: string }): ReactNode {
  if (findingsAreVisible(summary)) return <Empty title={title} />;
  if (summary.withoutFindings)
    return <Empty title="Findings have no method or tool">They belong to whole connections.</Empty>;
  return (
    <Empty title="Downgrades and blocked clients are not visible">
      {BLIND_SPOTS[summary.coverage.caller === 0 ? "caller" : "bodies"].remedy}
    </Empty>
  );
}

/** Sorts the worst kind of finding first, then the most of it. */
export function severityOf({ findings }: Pick<Figures, "findings">): number {
  const worst = FINDING_KINDS.find((kind) => findings[kind]);
  return worst ? (FINDING_KINDS.length - FINDING_KINDS.indexOf(worst)) * 1e12 + (findings[worst] ?? 0) : 0;
}
