import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Card, Fact, Facts } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Check } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Failure, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Copyable, Mono, Muted } from "@/components/ui/text";
import { SECOND } from "@/lib/base/time";
import {
  configureSources,
  getSourceSettings,
  listPushSources,
  type PushSource,
  pushFirehose,
} from "@/lib/ingest/schemas";

const TOKEN = (
  <Link href="/settings" className="link">
    an ingest token
  </Link>
);

function FirehoseSetup(): ReactNode {
  const { protocol, port, origin } = window.location;
  return (
    <>
      <Facts>
        <Fact name="Destination">HTTP endpoint</Fact>
        <Fact name="URL">
          <Copyable text={origin + pushFirehose.path} />
        </Fact>
        <Fact name="Access key">{TOKEN}</Fact>
        <Fact name="Parameter">
          <Mono>gateway</Mono> = <Copyable text={useView().params.gatewayId} />
        </Fact>
        <Fact name="Backup">Failed data to S3, so that an outage loses nothing</Fact>
      </Facts>
      {(protocol !== "https:" || port !== "") && (
        <Notice tone="warn">
          Firehose calls only HTTPS on port 443. Put a TLS proxy before Erawatch, and use its address.
        </Notice>
      )}
    </>
  );
}

function OtlpSetup(): ReactNode {
  const variables = [
    `OTEL_EXPORTER_OTLP_ENDPOINT=${window.location.origin}`,
    "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
    `OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20TOKEN,x-erawatch-gateway=${useView().params.gatewayId}`,
  ];
  return (
    <>
      <CodeBlock text={variables.join("\n")} />
      <p>For TOKEN, put {TOKEN}. Send every span: sampling can hide a client that calls once a month.</p>
    </>
  );
}

function Trust({ name }: PushSource): ReactNode {
  const { params } = useView();
  const untrusted = useRead(getSourceSettings, { params }).data?.untrustedServices;
  const write = useWrite(configureSources);
  const mayManage = useMay("manage");
  if (!untrusted) return null;
  const others = untrusted.filter((service) => service !== name);
  return (
    <>
      <Check
        checked={untrusted.includes(name)}
        disabled={!mayManage || write.isPending}
        onChange={({ target }) =>
          write.mutate({ params, body: { untrustedServices: target.checked ? [...others, name] : others } })
        }
      >
        Ignore from now on
      </Check>
      <Failure error={write.error} />
    </>
  );
}

const COLUMNS: Column<PushSource>[] = [
  { title: "Way", className: "font-medium", cell: ({ via }) => (via === "otlp" ? "OTLP" : "Firehose") },
  { title: "Stream or service", cell: ({ name }) => (name ? <Mono>{name}</Mono> : <Muted>Unnamed</Muted>) },
  {
    title: "Rejections",
    className: "max-w-md",
    cell: ({ lastProblem, problemAt }) =>
      problemAt ? (
        <p className="text-xs">
          <span className="text-bad">
            The last came <Ago time={problemAt} />.
          </span>{" "}
          {lastProblem}
        </p>
      ) : (
        <Badge tone="good">None</Badge>
      ),
  },
  {
    title: "Version in its spans",
    className: "whitespace-nowrap",
    cell: (source) => (source.via === "otlp" && source.name ? <Trust {...source} /> : <Muted>–</Muted>),
  },
  { title: "Last received", numeric: true, cell: ({ lastAt }) => <Ago time={lastAt} /> },
];

export function PushCard(): ReactNode {
  const { data } = useRead(listPushSources, { params: useView().params }, { refetchInterval: 5 * SECOND });
  const actions = (
    <>
      <DialogButton
        label="Set up Firehose"
        title="Push by Firehose"
        description="Give a stream these settings, and subscribe it to the gateway's logs."
      >
        {() => <FirehoseSetup />}
      </DialogButton>
      <DialogButton
        label="Set up OTLP"
        title="Push by OTLP"
        description="Spans and logs over HTTP, from an MCP server, its clients or a collector."
      >
        {() => <OtlpSetup />}
      </DialogButton>
    </>
  );
  const rows = data?.pushSources ?? [];
  const hint =
    data && rows.length === 0
      ? "Nothing has been pushed for this gateway yet"
      : "Firehose streams and OpenTelemetry services";
  return (
    <Card title="Pushed" hint={hint} actions={actions} flush>
      {rows.length > 0 && (
        <Table
          label="Pushed sources"
          columns={COLUMNS}
          rows={rows}
          keyOf={({ via, name }) => `${via} ${name}`}
          pageSize={10}
          empty={null}
        />
      )}
    </Card>
  );
}
