import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import type { Filters } from "@/components/traffic/filters";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { FigureLink } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import type { Reply } from "@/lib/base/contract";
import { formatCount } from "@/lib/base/format";
import { getAuthFailures } from "@/lib/traffic/schemas";
import { causeInWords } from "./auth-causes";

type Row = Reply<typeof getAuthFailures>["rows"][number];

export function AuthFailuresCard({ filters: { client, label, ...others } }: { filters: Filters }): ReactNode {
  const { params, query, href } = useView();
  const failures = useRead(getAuthFailures, { params, query: { ...query, client, label } });
  const [unheeded] = Object.keys(others);
  const columns: Column<Row>[] = [
    { title: "Cause", className: "font-medium", cell: ({ cause }) => causeInWords(cause) },
    {
      title: "Issuer",
      className: "max-w-96 truncate",
      cell: ({ issuer }) => (issuer ? <Mono>{issuer}</Mono> : <Muted>Not logged</Muted>),
    },
    {
      title: "Requests",
      numeric: true,
      sortBy: ({ count }) => count,
      cell: ({ count, cause, issuer }) => (
        <FigureLink href={href("/requests", { client, label, fault: "unauthorised", cause, issuer: issuer ?? "" })}>
          {formatCount(count)}
        </FigureLink>
      ),
    },
    { title: "Clients", numeric: true, cell: ({ clients }) => formatCount(clients) },
    { title: "Last time", numeric: true, sortBy: ({ lastAt }) => lastAt, cell: ({ lastAt }) => <Ago time={lastAt} /> },
  ];
  return (
    <Card
      title="Authorisation failures"
      hint={`By cause and issuer${unheeded ? `, whatever the ${unheeded}` : ""}. AWS logs no issuer for a token that it refuses`}
      flush
    >
      <Loaded query={failures}>
        {({ rows }) => (
          <Table
            label="Authorisation failures"
            columns={columns}
            rows={rows}
            keyOf={({ cause, issuer }) => `${cause} ${issuer}`}
            empty={<Empty title="None seen in this range" />}
          />
        )}
      </Loaded>
    </Card>
  );
}
