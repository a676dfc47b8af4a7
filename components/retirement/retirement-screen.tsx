"use client";

import { Download } from "lucide-react";
import { parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { LevelBadge } from "@/components/changes/badges";
import { useView } from "@/components/gateways/gateway-context";
import { gatewayHref } from "@/components/gateways/href";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Segmented } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { saveCsv } from "@/components/ui/save";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { groupBy, itemAt, unique } from "@/lib/base/collections";
import { formatDay, plural } from "@/lib/base/format";
import { getRetirement, type Verdict } from "@/lib/changes/schemas";
import { type Task, tasksIn, worklistCsv } from "@/lib/changes/worklist";
import { clientTitle } from "@/lib/clients/schemas";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { isLegacy } from "@/lib/protocol/versions";
import { DeclaredCard } from "./declared-card";

type Judged = Verdict & { id: string };

const download = (name: string, tasks: Task[]): void => saveCsv(name, worklistCsv(tasks));

const gatewayColumns = (version: string): Column<Judged>[] => [
  { title: "Gateway", className: "whitespace-nowrap font-medium", cell: ({ id }) => id },
  { title: "Verdict", cell: ({ verdict }) => <LevelBadge level={verdict} /> },
  { title: "Still use it", numeric: true, cell: ({ breaks }) => breaks.length },
  { title: "Have moved", numeric: true, cell: ({ moved }) => moved.length },
  { title: "Other doubts", numeric: true, cell: ({ reasons, breaks }) => reasons.length - breaks.length },
  {
    title: "Safe at the earliest",
    numeric: true,
    cell: ({ verdict, safeFrom }) => (safeFrom ? formatDay(safeFrom) : verdict === "safe" ? "Now" : "Not by waiting"),
  },
  {
    title: "Actions",
    numeric: true,
    cell: ({ id }) => (
      <Link href={gatewayHref(id, "/changes/new", undefined, { remove: version })} className="link">
        Propose removing it
      </Link>
    ),
  },
];

/** A row is one client's tasks, one per gateway. */
const clientColumns = (gateways: Judged[]): Column<Task[]>[] => [
  {
    title: "Client",
    sortBy: (tasks) => itemAt(tasks, 0).name,
    cell: (tasks) => (
      <Link
        href={gatewayHref(itemAt(tasks, 0).gateway, `/clients/${itemAt(tasks, 0).id}`)}
        className="quiet-link block max-w-52 truncate py-0.5 font-medium"
      >
        {clientTitle(itemAt(tasks, 0))}
      </Link>
    ),
  },
  {
    title: "Owner",
    sortBy: (tasks) => itemAt(tasks, 0).owner ?? "~",
    cell: (tasks) => itemAt(tasks, 0).owner ?? <Muted>–</Muted>,
  },
  ...gateways
    .filter(({ breaks }) => breaks.length > 0)
    .map(({ id }) => ({
      title: id,
      cell(tasks: Task[]) {
        const task = tasks.find(({ gateway }) => gateway === id);
        return task ? <Ago time={task.lastUsedAt} /> : <Muted>–</Muted>;
      },
    })),
  {
    title: "What to do",
    className: "min-w-64",
    cell: (tasks) => unique(tasks.map(({ mustDo }) => mustDo)).map((mustDo) => <p key={mustDo}>{mustDo}</p>),
  },
  {
    title: "Safe at the earliest",
    numeric: true,
    cell(tasks) {
      const days = tasks.flatMap(({ safeFrom }) => (safeFrom ? formatDay(safeFrom) : []));
      return days.sort().at(-1) ?? <Muted>–</Muted>;
    },
  },
];

function Plan({ version, gateways }: { version: string; gateways: Judged[] }): ReactNode {
  const tasks = tasksIn(gateways).sort((a, b) => clientTitle(a).localeCompare(clientTitle(b), "en"));
  const owners = [...groupBy(tasks, ({ owner }) => owner ?? "No owner")];
  return (
    <>
      <Card title="Gateways that serve it" flush>
        <Table
          label="Gateways"
          columns={gatewayColumns(version)}
          rows={gateways}
          keyOf={({ id }) => id}
          empty={<Empty title={`No gateway serves ${version}`} />}
        />
      </Card>
      <Card title="Who still uses it" hint="With the last use on each gateway" flush>
        <Table
          label="Who still uses it"
          columns={clientColumns(gateways)}
          rows={[...groupBy(tasks, ({ id }) => id).values()]}
          keyOf={(own) => itemAt(own, 0).id}
          empty={<Empty title="No known client still uses it" />}
        />
      </Card>
      {tasks.length > 0 && (
        <Card title="Worklists" hint="A CSV file for each owner">
          <div className="flex flex-wrap gap-2">
            {[...owners, ["Everyone", tasks] as const].map(([owner, own]) => (
              <Button key={owner} onClick={() => download(`retire-${version}-${owner}`, own)}>
                <Download />
                {owner} <Muted>{plural(own.length, "task")}</Muted>
              </Button>
            ))}
          </div>
        </Card>
      )}
    </>
  );
}

export function RetirementScreen(): ReactNode {
  const { served = [] } = useView();
  const versions = unique([...AGENTCORE_VERSIONS, ...served])
    .filter(isLegacy)
    .sort();
  const [version, setVersion] = useQueryState(
    "version",
    parseAsString.withDefault(served.findLast(isLegacy) ?? itemAt(versions, 0)),
  );
  const plan = useRead(getRetirement, { query: { version } });
  return (
    <Page
      title="Retirement"
      subtitle="Across all gateways, over the last 35 days."
      actions={
        <Segmented
          label="Version to retire"
          value={version}
          options={versions.map((each) => [each, each])}
          onChange={setVersion}
        />
      }
    >
      <Loaded query={plan} height={320} exact>
        {({ gateways }) => <Plan version={version} gateways={gateways} />}
      </Loaded>
      <DeclaredCard />
    </Page>
  );
}
