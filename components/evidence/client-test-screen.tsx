"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Version } from "@/components/traffic/versions";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { Card, Fact, Facts } from "@/components/ui/card";
import { Ago, Time } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Empty, Failure, Loaded, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Mono, Muted } from "@/components/ui/text";
import { SECOND } from "@/lib/base/time";
import { type ClientTest, finishClientTest, getClientTest } from "@/lib/evidence/client-test/schemas";
import { isDefaultBuild } from "@/lib/protocol/client-names";
import { RecordedRuns } from "./recorded-runs";
import { Results } from "./results";
import { StatusBadge } from "./status";

type Seen = ClientTest["requests"][number] & { number: number };

const orNone = (text: string | null): ReactNode => text ?? <Muted>none</Muted>;

const COLUMNS: Column<Seen>[] = [
  { title: "Time", cell: ({ time }) => <Time time={time} to="second" /> },
  { title: "Client", className: "max-w-44 truncate", cell: ({ client }) => client },
  { title: "Request", cell: ({ method, tool }) => <Mono>{[method, tool].filter(Boolean).join(" ")}</Mono> },
  { title: "Version", cell: ({ version }) => <Version version={version} /> },
  { title: "Header", className: "whitespace-nowrap", cell: ({ header }) => orNone(header) },
  { title: "_meta", className: "whitespace-nowrap", cell: ({ metaVersion }) => orNone(metaVersion) },
  {
    title: "Answer",
    numeric: true,
    cell: ({ status, code }) => (
      <span className={code ? "font-medium text-bad" : undefined}>{[status, code].filter(Boolean).join(" ")}</span>
    ),
  },
];

function ClientCard({ client }: { client: ClientTest["clients"][number] }): ReactNode {
  const { name, build, summary, extensions, deprecated, grades } = client;
  return (
    <Card title={`${name ?? "A client with no name"} ${build ?? ""}`.trim()} hint={summary}>
      <div className="flex flex-col gap-4">
        {!(name && build) && (
          <Notice tone="warn">It sends no name and version in clientInfo, so this cannot become evidence.</Notice>
        )}
        {name && build && isDefaultBuild(name, build) && (
          <Notice tone="warn">
            {build} is a framework's default, which many programs send. A pass will not excuse it in a verdict.
          </Notice>
        )}
        <Facts>
          <Fact name="Extensions">{extensions.join(", ") || "None declared"}</Fact>
          <Fact name="Deprecated features">{deprecated.join(", ") || "None declared"}</Fact>
        </Facts>
        {grades.map(({ version, status, results }) => (
          <section key={version} aria-label={version}>
            <h3 className="mb-2 flex items-center gap-3 font-semibold">
              <Version version={version} /> <StatusBadge status={status} />
            </h3>
            <Results results={results} />
          </section>
        ))}
      </div>
    </Card>
  );
}

function AddressCard({ test: { path, expiresAt } }: { test: ClientTest }): ReactNode {
  return (
    <Card
      title="Test address"
      hint={
        <>
          Streamable HTTP, with no credentials. It closes <Ago time={expiresAt} />.
        </>
      }
    >
      {path ? (
        <CodeBlock text={location.origin + path} />
      ) : (
        <Muted>Only whoever opened this test sees its address.</Muted>
      )}
      <p className="mt-3 text-muted">
        Add it to your client as an MCP server, then have it call <Mono>echo</Mono> and <Mono>round_trip</Mono>. Neither
        has any effect.
      </p>
    </Card>
  );
}

function TestPage({ test }: { test: ClientTest }): ReactNode {
  const { href } = useView();
  const { id, state, supportedVersions, clients, requests, runs } = test;
  const finish = useWrite(finishClientTest);
  const mayFinish = useMay("manage") && state !== "finished";
  const title = (
    <>
      Client test {id}
      <Badge tone={state === "open" ? "accent" : "neutral"}>
        {{ open: "Listening", expired: "Expired", finished: "Finished" }[state]}
      </Badge>
    </>
  );
  const actions = mayFinish ? (
    <Button
      look={clients.length > 0 ? "primary" : "plain"}
      disabled={finish.isPending}
      onClick={() => finish.mutate({ params: { testId: id }, body: {} })}
    >
      {clients.length > 0 ? "Finish and record" : "Close the address"}
    </Button>
  ) : (
    <Link href={href("/evidence")} className={buttonClass()}>
      Back to the matrix
    </Link>
  );
  return (
    <Page title={title} subtitle={`Serving ${supportedVersions.join(", ")}`} actions={actions}>
      <Failure error={finish.error} />
      {state === "open" && <AddressCard test={test} />}
      {runs.length > 0 && (
        <Card title="Recorded as evidence">
          <RecordedRuns runs={runs} />
        </Card>
      )}
      {clients.map((client) => (
        <ClientCard key={`${client.name} ${client.build}`} client={client} />
      ))}
      <Card title="Requests" hint="Arguments and results are not kept" flush>
        <Table
          label="Requests"
          columns={COLUMNS}
          rows={requests.map((request, number) => ({ ...request, number }))}
          keyOf={({ number }) => number}
          empty={
            <Empty title={state === "open" ? "Waiting for the first request…" : "No client called"}>
              {state === "open" && "They show here as they come."}
            </Empty>
          }
        />
      </Card>
    </Page>
  );
}

export function ClientTestScreen(): ReactNode {
  const testId = Number(useParams<{ testId: string }>().testId);
  return (
    <Loaded query={useRead(getClientTest, { params: { testId } }, { refetchInterval: SECOND })} height={0}>
      {(test) => <TestPage test={test} />}
    </Loaded>
  );
}
