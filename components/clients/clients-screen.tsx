"use client";

import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useView, type View } from "@/components/gateways/gateway-context";
import { faultColumn } from "@/components/traffic/faults";
import type { Filters } from "@/components/traffic/filters";
import { FindingBadges, findingsAreVisible, severityOf } from "@/components/traffic/findings";
import { SummaryPage } from "@/components/traffic/summary-page";
import { UsageMix } from "@/components/traffic/versions";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Chip } from "@/components/ui/chip";
import { Ago } from "@/components/ui/clock";
import { Segmented } from "@/components/ui/form";
import { FigureLink } from "@/components/ui/link";
import { SearchBox } from "@/components/ui/search-box";
import { Empty, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { sum } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { mentions } from "@/lib/base/names";
import { isModern } from "@/lib/protocol/versions";
import { modernCalls } from "@/lib/traffic/headline";
import type { ClientRow, Summary } from "@/lib/traffic/schemas";
import { CLIENT_GROUPS } from "@/lib/traffic/vocabulary";
import { ClientLink } from "./client-link";
import { GROUPS, GroupBadge } from "./groups";

const TABS = ["all", ...CLIENT_GROUPS] as const;

const columnsFor = (href: View["href"], filters: Filters, hasFindings: boolean): Column<ClientRow>[] => [
  {
    title: "Client",
    sortBy: ({ name }) => name,
    cell: (client) => (
      <>
        <ClientLink client={client} />
        <span className="-mt-0.5 block max-w-44 truncate text-muted text-xs">{client.builds.join(", ")}</span>
      </>
    ),
  },
  {
    title: "Group",
    sortBy: ({ group }) => CLIENT_GROUPS.indexOf(group),
    cell: (client) => <GroupBadge {...client} />,
  },
  {
    title: "Versions",
    sortBy: ({ workingCalls }) => modernCalls(workingCalls) / (sum(Object.values(workingCalls)) || 1),
    cell: (client) => <UsageMix {...client} />,
  },
  {
    title: "Requests",
    numeric: true,
    sortBy: ({ requests }) => requests,
    cell: ({ id, requests }) => (
      <FigureLink href={href("/requests", { ...filters, client: id })}>{formatCount(requests)}</FigureLink>
    ),
  },
  ...(["-32020", "-32022"] as const).map((fault) =>
    faultColumn<ClientRow>(fault, ({ id }) => href("/requests", { ...filters, client: id, fault })),
  ),
  {
    title: "Findings",
    sortBy: (client) => -severityOf(client),
    cell: ({ id, findings }) => (
      <FindingBadges
        findings={findings}
        areVisible={hasFindings}
        hrefOf={(finding) => href(`/clients/${id}`, { finding })}
      />
    ),
  },
  {
    title: "Owner",
    sortBy: ({ owner }) => owner ?? "~",
    className: "max-w-28 truncate min-[90rem]:max-w-48",
    cell: ({ owner }) => (owner ? <span title={owner}>{owner}</span> : <Muted>–</Muted>),
  },
  {
    title: "Last seen",
    numeric: true,
    sortBy: ({ lastSeen }) => lastSeen,
    cell: ({ lastSeen }) => <Ago time={lastSeen} />,
  },
];

const isFound = ({ name, caller, owner, labels }: ClientRow, search: string): boolean =>
  mentions([name, caller, owner, ...Object.values(labels)], search);

const uses = ({ workingCalls, handshakes }: ClientRow, version: string): boolean =>
  Object.hasOwn(workingCalls, version) || (!isModern(version) && Object.hasOwn(handshakes, version));

function ClientsTable({ summary, filters }: { summary: Summary; filters: Filters }): ReactNode {
  const { clientCounts, coverage } = summary;
  const clients = [...summary.clients, ...summary.moreClients];
  const { href } = useView();
  const [{ group, search, version }, set] = useQueryStates({
    group: parseAsStringLiteral(TABS).withDefault("all"),
    search: parseAsString.withDefault(""),
    version: parseAsString,
  });
  const rows = clients.filter(
    (client) =>
      (group === "all" || client.group === group) && isFound(client, search) && (!version || uses(client, version)),
  );
  const tabs = TABS.map(
    (tab) => [tab, `${tab === "all" ? "All" : GROUPS[tab].title} ${formatCount(clientCounts[tab])}`] as const,
  );

  return (
    <>
      {coverage.caller === 0 && (
        <Notice>
          No source shows callers, so legacy calls cannot be tied to a client: they are under “unidentified”, and legacy
          clients show only their handshakes.
        </Notice>
      )}
      <Card flush>
        <div className="flex flex-wrap items-center gap-2 px-4 py-3">
          <Segmented label="Group" value={group} options={tabs} onChange={(group) => set({ group })} />
          {version && (
            <Chip name="version" onRemove={() => set({ version: null })}>
              {version}
            </Chip>
          )}
          <p className="flex-1 text-muted text-xs max-sm:basis-full max-sm:empty:hidden">
            {group !== "all" && GROUPS[group].meaning}
          </p>
          <SearchBox
            label="Search clients"
            placeholder="Name, caller, owner or label"
            value={search}
            onChange={(search) => set({ search })}
          />
        </div>
        <Table
          label="Clients"
          columns={columnsFor(href, filters, findingsAreVisible(summary))}
          rows={rows}
          keyOf={({ id }) => id}
          empty={<Empty title="No client matches" action={<Button onClick={() => set(null)}>Show all</Button>} />}
        />
      </Card>
      {clientCounts.all > clients.length && (
        <Notice>
          These are {formatCount(clients.length)} of {formatCount(clientCounts.all)} clients: the busiest, and those
          that need attention. Search (Ctrl K) finds any other by its name.
        </Notice>
      )}
    </>
  );
}

export function ClientsScreen(): ReactNode {
  return (
    <SummaryPage title="Clients">
      {(summary, filters) => <ClientsTable summary={summary} filters={filters} />}
    </SummaryPage>
  );
}
