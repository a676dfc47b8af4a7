import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { gatewayHref } from "@/components/gateways/href";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { SearchBox } from "@/components/ui/search-box";
import { Empty } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { AndMore, Muted } from "@/components/ui/text";
import { compareText, itemAt, unique } from "@/lib/base/collections";
import { formatDay } from "@/lib/base/format";
import { mentions } from "@/lib/base/names";
import type { Task } from "@/lib/changes/worklist";
import { clientTitle } from "@/lib/clients/schemas";

const NAMED_GATEWAYS = 3;

/** A client's latest use of the version, with its task on each gateway. */
type Row = Task & { tasks: Task[] };

function rowOf(own: Task[]): Row {
  const tasks = own.toSorted((a, b) => compareText(b.lastUsedAt, a.lastUsedAt));
  return { ...itemAt(tasks, 0), tasks };
}

const safeDayOf = ({ tasks }: Row): string | undefined =>
  tasks
    .flatMap(({ safeFrom }) => (safeFrom ? formatDay(safeFrom) : []))
    .sort()
    .at(-1);

const COLUMNS: Column<Row>[] = [
  {
    title: "Client",
    sortBy: clientTitle,
    cell: (row) => (
      <Link
        href={gatewayHref(row.gateway, `/clients/${row.id}`)}
        className="quiet-link block max-w-52 truncate py-0.5 font-medium"
      >
        {clientTitle(row)}
      </Link>
    ),
  },
  { title: "Owner", sortBy: ({ owner }) => owner ?? "", cell: ({ owner }) => owner ?? <Muted>–</Muted> },
  {
    title: "Gateways",
    sortBy: ({ tasks }) => tasks.length,
    cell: ({ tasks }) => (
      <>
        {tasks.slice(0, NAMED_GATEWAYS).map(({ gateway, id }) => (
          <p key={gateway} className="whitespace-nowrap">
            <Link href={gatewayHref(gateway, `/clients/${id}`)} className="quiet-link">
              {gateway}
            </Link>
          </p>
        ))}
        <AndMore total={tasks.length} shown={NAMED_GATEWAYS} />
      </>
    ),
  },
  {
    title: "What to do",
    className: "min-w-64 space-y-1.5",
    cell: ({ tasks }) => unique(tasks.map(({ mustDo }) => mustDo)).map((mustDo) => <p key={mustDo}>{mustDo}</p>),
  },
  {
    title: "Last use",
    numeric: true,
    sortBy: ({ lastUsedAt }) => lastUsedAt,
    cell: ({ lastUsedAt }) => <Ago time={lastUsedAt} />,
  },
  {
    title: "Safe at the earliest",
    numeric: true,
    sortBy: (row) => safeDayOf(row) ?? "",
    cell: (row) => safeDayOf(row) ?? <Muted>–</Muted>,
  },
];

export function RemainingCard({ tasks }: { tasks: Task[] }): ReactNode {
  const [search, setSearch] = useQueryState("search", { defaultValue: "" });
  const matching = tasks.filter(({ name, caller, owner, gateway }) => mentions([name, caller, owner, gateway], search));
  const searchBox = (
    <SearchBox label="Search clients" placeholder="Client, owner or gateway" value={search} onChange={setSearch} />
  );
  return (
    <Card title="Who still uses it" actions={tasks.length > 0 && searchBox} flush>
      <Table
        label="Who still uses it"
        columns={COLUMNS}
        rows={[...Map.groupBy(matching, ({ id }) => id).values()].map(rowOf)}
        keyOf={({ id }) => id}
        pageSize={20}
        empty={<Empty title={tasks.length > 0 ? "No client matches" : "No known client still uses it"} />}
      />
    </Card>
  );
}
