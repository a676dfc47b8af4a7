import type { ReactNode } from "react";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { FindingBadge, NoFindings } from "@/components/traffic/findings";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { DAY } from "@/lib/base/time";
import type { ClientRow, Summary } from "@/lib/traffic/schemas";
import type { FindingKind } from "@/lib/traffic/vocabulary";

interface Concern {
  client: ClientRow;
  kind: FindingKind;
  lastAt: string;
  /** The client has worked for a day since, without the finding. */
  isOver: boolean;
}

const WORST_FIRST: FindingKind[] = ["blocked", "downgrade", "missingHeader"];

function concernsIn(clients: ClientRow[]): Concern[] {
  return WORST_FIRST.flatMap((kind) =>
    clients
      .flatMap((client) => {
        const lastAt = client.lastFindingAt[kind];
        return lastAt
          ? { client, kind, lastAt, isOver: Date.parse(client.lastWorkedAt ?? lastAt) > Date.parse(lastAt) + DAY }
          : [];
      })
      .sort((a, b) => (b.client.findings[kind] ?? 0) - (a.client.findings[kind] ?? 0)),
  ).sort((a, b) => Number(a.isOver) - Number(b.isOver));
}

export function AttentionCard({ summary }: { summary: Summary }): ReactNode {
  const { href } = useView();
  const columns: Column<Concern>[] = [
    { title: "Client", cell: ({ client }) => <ClientLink client={client} /> },
    {
      title: "Connections",
      cell: ({ client, kind }) => (
        <Link
          href={href(`/clients/${client.id}`, { finding: kind })}
          className="flex h-6 w-fit items-center hover:opacity-80"
        >
          <FindingBadge kind={kind} count={client.findings[kind]} />
        </Link>
      ),
    },
    {
      title: "Last time",
      numeric: true,
      cell: ({ lastAt, isOver }) => (
        <>
          {isOver && <span className="mr-2 text-good text-xs">Working since</span>}
          <Ago time={lastAt} />
        </>
      ),
    },
  ];
  return (
    <Card title="Needs attention" hint="Worst first" flush>
      <Table
        label="Needs attention"
        columns={columns}
        rows={concernsIn([...summary.clients, ...summary.moreClients])}
        keyOf={({ client, kind }) => `${client.id} ${kind}`}
        pageSize={6}
        empty={<NoFindings summary={summary} title="Nobody was blocked or downgraded" />}
      />
    </Card>
  );
}
