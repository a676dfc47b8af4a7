import type { ReactNode } from "react";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { Version } from "@/components/traffic/versions";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { itemAt } from "@/lib/base/collections";
import { formatCount, plural } from "@/lib/base/format";
import type { Matrix, MatrixRow } from "@/lib/evidence/schemas";
import { STATUSES, WORDS } from "@/lib/evidence/vocabulary";
import { testedSubject } from "@/lib/evidence/words";
import { StatusBadge } from "./status";

const TRAFFIC_LINK = "quiet-link whitespace-nowrap py-1 text-xs";

function MatrixCell({ row, at, isListed }: { row: MatrixRow; at: number; isListed: boolean }): ReactNode {
  const { href } = useView();
  const { client, build } = row;
  const { version, status, origin, workingCalls, refused } = itemAt(row.cells, at);
  const words = !client && !isListed && status === "passed" ? "Refuses it" : WORDS[status];
  const requests = { client: client?.id, build, version };
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      <Link
        href={href("/evidence", { tested: client?.id, build, version })}
        scroll={false}
        aria-label={`${testedSubject(row)}${build ? ` ${build}` : ""} on ${version}: ${words}`}
        title={origin ? WORDS[origin] : undefined}
        className="flex h-6 items-center rounded hover:opacity-75"
      >
        {status === "untested" ? (
          <span className="px-1.5 text-muted text-xs">{words}</span>
        ) : (
          <StatusBadge status={status}>
            {words}
            {origin === "selfReported" && "*"}
          </StatusBadge>
        )}
      </Link>
      {workingCalls > 0 && (
        <Link href={href("/requests", { ...requests, role: "working" })} className={TRAFFIC_LINK}>
          {plural(workingCalls, "call")}
        </Link>
      )}
      {refused > 0 && (
        <Link href={href("/requests", { ...requests, fault: "blocking" })} className={TRAFFIC_LINK}>
          {formatCount(refused)} refused
        </Link>
      )}
    </span>
  );
}

export function MatrixTable({
  matrix,
  rows,
  empty,
}: {
  matrix: Matrix;
  rows: MatrixRow[];
  empty: ReactNode;
}): ReactNode {
  const { versions, served } = matrix;
  const columns: Column<MatrixRow>[] = [
    {
      title: "Client",
      sortBy: ({ client }) => client?.name ?? "",
      cell: ({ client }) =>
        client ? <ClientLink client={client} /> : <span className="whitespace-nowrap font-semibold">The gateway</span>,
    },
    { title: "Build", className: "max-w-32 truncate", cell: ({ build }) => build },
    ...versions.map((version, at): Column<MatrixRow> => {
      const isListed = served?.includes(version) ?? true;
      return {
        title: version,
        heading: (
          <>
            <Version version={version} />
            {!isListed && <span className="font-normal">not listed</span>}
          </>
        ),
        sortBy: ({ cells }) => STATUSES.indexOf(cells[at]?.status ?? "untested"),
        cell: (row) => <MatrixCell row={row} at={at} isListed={isListed} />,
      };
    }),
    {
      title: "Last seen",
      numeric: true,
      sortBy: ({ lastSeen }) => lastSeen ?? "",
      cell: ({ lastSeen }) => (lastSeen ? <Ago time={lastSeen} /> : <Muted>–</Muted>),
    },
  ];
  return (
    <Table
      label="Evidence"
      columns={columns}
      rows={rows}
      keyOf={({ client, build }) => `${client?.id} ${build}`}
      empty={empty}
    />
  );
}
