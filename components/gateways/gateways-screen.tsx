"use client";

import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useMay } from "@/components/shell/viewer";
import { Uploader } from "@/components/sources/uploader";
import { FindingBadges, findingsAreVisible } from "@/components/traffic/findings";
import { VersionMix } from "@/components/traffic/versions";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Muted } from "@/components/ui/text";
import { formatCount } from "@/lib/base/format";
import { iso } from "@/lib/base/time";
import { defaultRange } from "@/lib/traffic/default-range";
import { movedClients } from "@/lib/traffic/headline";
import { type GatewayStatus, getSummary, listGateways, type Summary } from "@/lib/traffic/schemas";
import { ConnectAws } from "./connect-aws";
import { gatewayHref } from "./href";

/** The cells of a row share one request. */
function Lately({ gateway, show }: { gateway: GatewayStatus; show(summary: Summary): ReactNode }): ReactNode {
  const { from, to } = defaultRange(gateway, Date.now());
  const { data } = useRead(getSummary, { params: { gatewayId: gateway.id }, query: { from: iso(from), to: iso(to) } });
  return data && show(data);
}

const COLUMNS: Column<GatewayStatus>[] = [
  {
    title: "Gateway",
    sortBy: ({ id }) => id,
    cell: ({ id }) => (
      <Link href={gatewayHref(id)} className="quiet-link whitespace-nowrap font-medium">
        {id}
      </Link>
    ),
  },
  {
    title: "Working calls by version",
    cell: (gateway) => <Lately gateway={gateway} show={({ workingCalls }) => <VersionMix counts={workingCalls} />} />,
  },
  {
    title: "Clients moved",
    numeric: true,
    cell: (gateway) => (
      <Lately
        gateway={gateway}
        show={(summary) => `${formatCount(movedClients(summary))} of ${formatCount(summary.clientCounts.all)}`}
      />
    ),
  },
  {
    title: "Requests",
    numeric: true,
    cell: (gateway) => <Lately gateway={gateway} show={({ requests }) => formatCount(requests)} />,
  },
  {
    title: "Findings",
    cell: (gateway) => (
      <Lately
        gateway={gateway}
        show={(summary) => <FindingBadges findings={summary.findings} areVisible={findingsAreVisible(summary)} />}
      />
    ),
  },
  {
    title: "Latest request",
    numeric: true,
    sortBy: ({ lastAt }) => lastAt ?? "",
    cell: ({ lastAt }) => (lastAt ? <Ago time={lastAt} /> : <Muted>None yet</Muted>),
  },
];

export function GatewaysScreen(): ReactNode {
  const query = useRead(listGateways, {});
  const isAdmin = useMay("administer");
  return (
    <Loaded query={query} height={0}>
      {({ gateways }) => (
        <Page
          title={gateways.length > 0 ? "Gateways" : "Welcome to Erawatch"}
          actions={isAdmin && <ConnectAws />}
          subtitle={
            gateways.length > 0
              ? "Each with its last 30 days of data."
              : "Drop in the logs of an AgentCore gateway to see who speaks which MCP version, who gets errors and who quietly downgrades."
          }
        >
          {gateways.length > 0 && (
            <Card flush className="[&_thead_tr]:border-t-0">
              <Table
                label="Gateways"
                columns={COLUMNS}
                rows={gateways}
                keyOf={({ id }) => id}
                empty={null}
                pageSize={25}
              />
            </Card>
          )}
          <Uploader />
          {gateways.length === 0 && (
            <Card
              title="No logs at hand?"
              hint="The demo has a simulated gateway, live clients and 40 days of history, in a data folder of its own"
            >
              <CodeBlock text="npm run demo" />
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}
