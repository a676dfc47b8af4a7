import type { ReactNode } from "react";
import { LevelBadge } from "@/components/changes/badges";
import { useView } from "@/components/gateways/gateway-context";
import type { Filters } from "@/components/traffic/filters";
import { Version } from "@/components/traffic/versions";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { FigureLink, Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted, NotVisible } from "@/components/ui/text";
import { sum, unique } from "@/lib/base/collections";
import { formatCount, formatShare, plural } from "@/lib/base/format";
import { byNewest, isDated, isLegacy, LEGACY_ERA, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import type { Summary } from "@/lib/traffic/schemas";
import { useGuideAfterCharts } from "./guide";

export function VersionsCard({ summary, filters }: { summary: Summary; filters: Filters }): ReactNode {
  const { served, href } = useView();
  const guide = useGuideAfterCharts();
  const uses = new Map(summary.versions.map((use) => [use.version, use]));
  const calls = new Map(Object.entries(summary.workingCalls));
  const total = sum(calls.values());

  const mayHide = (version: string): boolean =>
    calls.has(UNKNOWN_VERSION) || (isLegacy(version) && calls.has(LEGACY_ERA));

  const columns: Column<string>[] = [
    { title: "Version", cell: (version) => <Version version={version} /> },
    {
      title: "Working calls",
      numeric: true,
      cell: (version) =>
        !calls.has(version) && mayHide(version) ? (
          <NotVisible />
        ) : (
          <FigureLink href={href("/requests", { ...filters, version, role: "working" })}>
            {formatShare(calls.get(version) ?? 0, total)}{" "}
            <span className="text-muted text-xs">({formatCount(calls.get(version) ?? 0)})</span>
          </FigureLink>
        ),
    },
    {
      title: "Clients",
      numeric: true,
      cell: (version) => (
        <Link href={href("/clients", { ...filters, version })} className="quiet-link px-2 py-1">
          {formatCount(uses.get(version)?.clients ?? 0)}
        </Link>
      ),
    },
    {
      title: "Last use",
      numeric: true,
      cell: (version) => {
        const use = uses.get(version);
        return use ? <Ago time={use.lastUsedAt} /> : <Muted>Not seen</Muted>;
      },
    },
    {
      title: "Can it be retired?",
      numeric: true,
      cell: (version) => {
        if (!isDated(version)) return null;
        if (!guide.data) return <Muted>{guide.error ? "Not available" : "…"}</Muted>;
        if (!served) return <Muted>No list on record</Muted>;
        const found = guide.data.versions.find((each) => each.version === version);
        if (!found) return <Muted>Not served</Muted>;
        const answers = {
          safe: "Yes",
          unknown: "Unknown",
          unsafe: found.breaks ? `No: ${plural(found.breaks, "client")}` : "No",
        };
        return (
          <Link
            href={href("/changes/new", { remove: version })}
            className="inline-flex h-6 items-center hover:opacity-80"
          >
            <LevelBadge level={found.verdict}>{answers[found.verdict]}</LevelBadge>
          </Link>
        );
      },
    },
  ];
  return (
    <Card title="Versions" hint={served ? "Served now, or used in this range" : "Used in this range"} flush>
      <Table
        label="Versions"
        columns={columns}
        rows={unique([...(served ?? []), ...uses.keys()]).sort(byNewest)}
        keyOf={(version) => version}
        empty={<Empty title="No version was used in this range" />}
      />
    </Card>
  );
}
