import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead } from "@/components/api/hooks";
import { ConnectAws } from "@/components/gateways/connect-aws";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono } from "@/components/ui/text";
import { SECOND } from "@/lib/base/time";
import { type LogSourceStatus, listLogSources, removeLogSource } from "@/lib/ingest/schemas";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { StartPolling } from "./start-polling";

function Stop({ source }: { source: LogSourceStatus }): ReactNode {
  return (
    useMay("administer") && (
      <ConfirmButton
        label="Stop"
        question="Stop polling this source?"
        consequence="What has been read stays."
        submit="Stop polling"
        call={removeLogSource}
        input={{ params: { sourceId: source.id } }}
      />
    )
  );
}

function Status({ failure, progress, hasRecords, kind, lastProblem }: LogSourceStatus): ReactNode {
  if (failure) return <span className="text-bad">{failure} It is tried again from where it stopped.</span>;
  if (progress < 1) {
    return (
      <span className="flex items-center gap-2">
        <progress aria-label="Backfill" value={progress} className="h-2 w-28 accent-accent" />{" "}
        {Math.floor(progress * 100)}%
      </span>
    );
  }
  return (
    <>
      {hasRecords || kind === "waf" ? (
        <Badge tone="good">Up to date</Badge>
      ) : (
        <Badge tone="warn">No record of this gateway yet</Badge>
      )}
      {lastProblem && <p className="text-muted text-xs">A record was rejected. {lastProblem}</p>}
    </>
  );
}

const COLUMNS: Column<LogSourceStatus>[] = [
  { title: "Kind", className: "whitespace-nowrap font-medium", cell: ({ kind }) => SOURCE_KINDS[kind].title },
  { title: "Log group or S3 prefix", className: "min-w-64 break-all", cell: ({ location }) => <Mono>{location}</Mono> },
  { title: "Status", className: "max-w-md", cell: Status },
  { title: "Read up to", numeric: true, cell: ({ readUntil }) => <Ago time={readUntil} /> },
  { title: "Actions", numeric: true, cell: (source) => <Stop source={source} /> },
];

export function LogSourcesCard(): ReactNode {
  const { params, gateway } = useView();
  const isConnected = gateway.driver === "agentcore";
  const sources = useRead(listLogSources, { params }, { refetchInterval: isConnected ? 3 * SECOND : undefined });
  const actions =
    useMay("administer") && (isConnected ? <StartPolling label="Add a source" /> : <ConnectAws gateway={gateway} />);
  if (!isConnected)
    return (
      <Card
        title="Polled from AWS"
        hint="Connect the gateway to AWS, and Erawatch finds its logs and reads them from CloudWatch or S3"
        actions={actions}
        flush
      />
    );
  return (
    <Card title="Polled from AWS" hint="CloudWatch log groups and S3 prefixes" actions={actions} flush>
      <Loaded query={sources}>
        {({ logSources }) => (
          <Table
            label="Polled sources"
            columns={COLUMNS}
            rows={logSources}
            keyOf={({ id }) => id}
            empty={<Empty title="Nothing is polled">Start with CloudTrail, and add WAF logs.</Empty>}
          />
        )}
      </Loaded>
    </Card>
  );
}
