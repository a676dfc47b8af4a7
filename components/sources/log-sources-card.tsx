import { type ReactNode, useState } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { ConnectAws } from "@/components/gateways/connect-aws";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Input, Select } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Ago, Mono } from "@/components/ui/text";
import { SECOND } from "@/lib/base/time";
import {
  addLogSource,
  type LogSourceStatus,
  listLogSources,
  POLLED_KINDS,
  removeLogSource,
  usualLogGroup,
} from "@/lib/ingest/schemas";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";

function AddForm({ close }: { close(): void }): ReactNode {
  const { params } = useView();
  const write = useWrite(addLogSource);
  const [kind, setKind] = useState<LogSourceStatus["kind"]>("cloudtrail");
  return (
    <Form
      write={write}
      submit="Start polling"
      onSubmit={({ text }) =>
        write.mutate(
          { params, body: { kind, logGroup: text("logGroup"), backfillDays: Number(text("days")) } },
          { onSuccess: close },
        )
      }
    >
      <Field label="Kind">
        <Select value={kind} onChange={({ target }) => setKind(target.value as typeof kind)}>
          {POLLED_KINDS.map((each) => (
            <option key={each} value={each}>
              {SOURCE_KINDS[each].title}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Log group" hint="Yours may be named otherwise.">
        <Input key={kind} name="logGroup" required defaultValue={usualLogGroup(kind, params.gatewayId)} />
      </Field>
      <Field label="Days to read back" hint="A verdict looks at 35.">
        <Input name="days" type="number" required min={0} max={400} defaultValue={35} />
      </Field>
    </Form>
  );
}

function Stop({ source }: { source: LogSourceStatus }): ReactNode {
  const write = useWrite(removeLogSource);
  if (!useMay("administer")) return null;
  return (
    <DialogButton
      label="Stop"
      look="ghost"
      title="Stop polling this log group?"
      description="What has been read stays."
    >
      {() => (
        <Form
          write={write}
          submit="Stop polling"
          look="danger"
          onSubmit={() => write.mutate({ params: { sourceId: source.id } })}
        />
      )}
    </DialogButton>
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
  { title: "Log group", className: "break-all", cell: ({ location }) => <Mono>{location}</Mono> },
  { title: "Status", className: "max-w-md", cell: Status },
  { title: "Read up to", numeric: true, cell: ({ readUntil }) => <Ago time={readUntil} /> },
  { title: "Actions", numeric: true, cell: (source) => <Stop source={source} /> },
];

export function LogSourcesCard(): ReactNode {
  const { params, gateway } = useView();
  const isConnected = gateway.driver === "agentcore";
  const sources = useRead(listLogSources, { params }, { refetchInterval: isConnected ? 3 * SECOND : undefined });
  const add = (
    <DialogButton
      label="Add a log group"
      title="Poll a log group"
      description="It needs the permission logs:FilterLogEvents on that group."
    >
      {(close) => <AddForm close={close} />}
    </DialogButton>
  );
  const actions = useMay("administer") && (isConnected ? add : <ConnectAws gateway={gateway} />);
  if (!isConnected)
    return (
      <Card
        title="CloudWatch Logs"
        hint="Connect the gateway to AWS, and Erawatch reads its log groups by itself"
        actions={actions}
        flush
      >
        {null}
      </Card>
    );
  return (
    <Card title="CloudWatch Logs" hint="Polled continuously" actions={actions} flush>
      <Loaded query={sources}>
        {({ logSources }) => (
          <Table
            label="Log groups"
            columns={COLUMNS}
            rows={logSources}
            keyOf={({ id }) => id}
            empty={<Empty title="No log group is polled">Start with CloudTrail's, and add WAF's.</Empty>}
          />
        )}
      </Loaded>
    </Card>
  );
}
