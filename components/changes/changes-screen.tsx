"use client";

import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { type ListedChange, listChanges } from "@/lib/changes/schemas";
import { Alarms } from "./alarms";
import { ListDiff, StateBadges } from "./badges";
import { GuideCard } from "./guide-card";
import { HistoryCard } from "./history-card";

export function ChangesScreen(): ReactNode {
  const { params, href } = useView();
  const changes = useRead(listChanges, { params });
  const propose = useMay("manage") && (
    <Link href={href("/changes/new")} className={buttonClass("primary")}>
      Propose a change
    </Link>
  );
  const columns: Column<ListedChange>[] = [
    {
      title: "Change",
      cell: ({ id, reason }) => (
        <Link href={href(`/changes/${id}`)} className="quiet-link block max-w-md truncate py-0.5 font-medium">
          <Muted>{id}</Muted> {reason}
        </Link>
      ),
    },
    { title: "Diff", cell: ({ before, after }) => <ListDiff before={before} after={after} /> },
    { title: "State", cell: (change) => <StateBadges change={change} /> },
    { title: "By", cell: ({ authorName }) => authorName },
    { title: "Proposed", numeric: true, cell: ({ createdAt }) => <Ago time={createdAt} /> },
  ];
  return (
    <Page title="Changes" actions={propose}>
      <Alarms />
      <GuideCard />
      <Card title="Changes to supportedVersions" flush>
        <Loaded query={changes}>
          {(data) => (
            <Table
              label="Changes"
              columns={columns}
              rows={data.changes}
              keyOf={({ id }) => id}
              pageSize={10}
              empty={
                <Empty title="No change has been proposed">
                  Proposing one shows who would break, before anything is sent.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
      <HistoryCard />
    </Page>
  );
}
