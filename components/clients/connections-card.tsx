import clsx from "clsx";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { Fragment, type ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { KeepButton } from "@/components/evidence/client-evidence";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { FindingBadge } from "@/components/traffic/findings";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/clock";
import { Segmented } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { iso } from "@/lib/base/time";
import { type ConnectionRow, type Figures, listConnections } from "@/lib/traffic/schemas";
import { FINDING_KINDS, FINDING_TITLES } from "@/lib/traffic/vocabulary";

function Story({ story }: Pick<ConnectionRow, "story">): ReactNode {
  return story.map(({ text, failed }, i) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a beat is nothing but its place in the story
    <Fragment key={i}>
      {i > 0 && <Muted> → </Muted>}
      <span className={clsx("whitespace-nowrap", failed && "font-medium text-bad")}>{text}</span>
    </Fragment>
  ));
}

const KEEP_COLUMN: Column<ConnectionRow> = {
  title: "Actions",
  numeric: true,
  className: "py-0!",
  cell: ({ id, build }) => build && <KeepButton connectionId={id} />,
};

export function ConnectionsCard({
  clientId,
  findings,
}: {
  clientId: number;
  findings: Figures["findings"];
}): ReactNode {
  const { params, query, href } = useView();
  const [finding, setFinding] = useQueryState("finding", parseAsStringLiteral(FINDING_KINDS));
  const connections = useRead(listConnections, {
    params: { ...params, clientId },
    query: { ...query, finding: finding ?? undefined, limit: 100 },
  });

  const columns: Column<ConnectionRow>[] = [
    { title: "Opened", cell: ({ openedAt }) => <Time time={openedAt} /> },
    {
      title: "Sequence",
      className: "w-full min-w-72",
      cell: ({ id, story, openedAt, lastAt }) => (
        <Link
          href={href("/requests", {
            client: clientId,
            connection: id,
            from: iso(Date.parse(openedAt) - 1000),
            to: iso(Date.parse(lastAt) + 1000),
          })}
          className="quiet-link font-mono text-xs"
        >
          <Story story={story} />
        </Link>
      ),
    },
    {
      title: "Finding",
      cell: (row) => (
        <span className="flex gap-1">
          {row.findings.map((kind) => (
            <FindingBadge key={kind} kind={kind} />
          ))}
        </span>
      ),
    },
    { title: "Build", className: "max-w-28 truncate", cell: ({ build }) => build },
    {
      title: "Caller",
      className: "max-w-52 truncate",
      cell: ({ caller }) => <span title={caller ?? ""}>{caller}</span>,
    },
    ...(useMay("manage") ? [KEEP_COLUMN] : []),
  ];
  const kinds = FINDING_KINDS.filter((kind) => findings[kind] || kind === finding);
  const filter = kinds.length > 0 && (
    <Segmented
      label="Finding"
      value={finding ?? "all"}
      options={[["all", "All"], ...kinds.map((kind) => [kind, FINDING_TITLES[kind]] as const)]}
      onChange={(kind) => setFinding(kind === "all" ? null : kind)}
    />
  );
  return (
    <Card title="Connections" hint="The latest 100" actions={filter} flush>
      <Loaded query={connections} height={280}>
        {(data) => (
          <Table
            label="Connections"
            columns={columns}
            rows={data.connections}
            keyOf={({ id }) => id}
            pageSize={6}
            empty={
              <Empty title="No connections in this range">
                Connections show where a source names the caller, as CloudTrail does.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
