import type { ReactNode } from "react";
import { UsageMix } from "@/components/traffic/versions";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { FigureLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { formatCount } from "@/lib/base/format";
import type { Share } from "@/lib/traffic/schemas";

interface SharesCardProps {
  title: string;
  heading: string;
  shares: Share[];
  total?: number;
  hrefOf?(name: string): string;
}

export function SharesCard({ title, heading, shares, total = 0, hrefOf }: SharesCardProps): ReactNode {
  const columns: Column<Share>[] = [
    {
      title: heading,
      className: "max-w-44 truncate",
      sortBy: ({ name }) => name,
      cell: ({ name, firstSeen }) =>
        name ? (
          <span title={`${name}, first seen in this range ${firstSeen}`}>{name}</span>
        ) : (
          <Muted>Not visible</Muted>
        ),
    },
    { title: "Versions", cell: (share) => <UsageMix {...share} /> },
    {
      title: "Requests",
      numeric: true,
      sortBy: ({ requests }) => requests,
      cell: ({ name, requests }) => <FigureLink href={hrefOf?.(name)}>{formatCount(requests)}</FigureLink>,
    },
    {
      title: "Last seen",
      numeric: true,
      sortBy: ({ lastSeen }) => lastSeen,
      cell: ({ lastSeen }) => <Ago time={lastSeen} />,
    },
  ];
  return (
    <Card
      title={title}
      hint={total > shares.length ? `The busiest ${shares.length} of ${formatCount(total)}` : undefined}
      flush
    >
      <Table label={title} columns={columns} rows={shares} keyOf={({ name }) => name} pageSize={6} empty={null} />
    </Card>
  );
}
