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
import { Segmented } from "@/components/ui/form";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { saveCsv } from "@/components/ui/save";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { itemAt, unique } from "@/lib/base/collections";
import { formatCount, formatDay, plural } from "@/lib/base/format";
import { compareNames } from "@/lib/base/names";
import { getRetirement, type Retiring } from "@/lib/changes/schemas";
import { type Task, tasksIn, worklistCsv } from "@/lib/changes/worklist";
import { clientTitle } from "@/lib/clients/schemas";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { isLegacy } from "@/lib/protocol/versions";
import { DeclaredCard } from "./declared-card";
import { RemainingCard } from "./remaining-card";

const download = (name: string, tasks: Task[]): void => saveCsv(name, worklistCsv(tasks));

const gatewayColumns = (version: string): Column<Retiring>[] => [
  { title: "Gateway", className: "whitespace-nowrap font-medium", sortBy: ({ id }) => id, cell: ({ id }) => id },
  { title: "Verdict", cell: ({ verdict }) => <LevelBadge level={verdict} /> },
  {
    title: "Still use it",
    numeric: true,
    sortBy: ({ breaks }) => breaks.length,
    cell: ({ breaks }) => formatCount(breaks.length),
  },
  { title: "Have moved", numeric: true, cell: ({ movedClients }) => formatCount(movedClients) },
  { title: "Other doubts", numeric: true, cell: ({ otherDoubts }) => formatCount(otherDoubts) },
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

function Plan({ version, gateways }: { version: string; gateways: Retiring[] }): ReactNode {
  const tasks = tasksIn(gateways).sort((a, b) => compareNames(clientTitle(a), clientTitle(b)));
  const owners = [...Map.groupBy(tasks, ({ owner }) => owner ?? "No owner")];
  return (
    <>
      <Card title="Gateways that serve it" flush>
        <Table
          label="Gateways"
          columns={gatewayColumns(version)}
          rows={gateways.toSorted((a, b) => compareNames(a.id, b.id))}
          pageSize={10}
          keyOf={({ id }) => id}
          empty={<Empty title={`No gateway serves ${version}`} />}
        />
      </Card>
      <RemainingCard tasks={tasks} />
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
