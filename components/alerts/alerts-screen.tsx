"use client";

import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Empty, Loaded, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import { KINDS, type Severity } from "@/lib/alerts/kinds";
import { type Alert, listAlerts } from "@/lib/alerts/schemas";
import { SECOND } from "@/lib/base/time";
import { AlertResponse, ResponseBadges } from "./alert-response";
import { RulesCard } from "./rules-card";

const TONES: Record<Severity, Tone> = { critical: "bad", warning: "warn", notice: "accent" };

const COLUMNS: Column<Alert>[] = [
  {
    title: "Kind",
    className: "w-0",
    cell: ({ kind, severity, resolvedAt }) => (
      <Badge tone={resolvedAt ? "neutral" : TONES[severity]}>{KINDS[kind].title}</Badge>
    ),
  },
  {
    title: "Alert",
    className: "min-w-64 [overflow-wrap:anywhere]",
    cell: (alert) => (
      <>
        <Link href={alert.path} className="quiet-link inline-block py-0.5 font-medium">
          {alert.title}
        </Link>
        {!alert.resolvedAt && (
          <>
            <p className="line-clamp-3 text-muted text-xs">{alert.text}</p>
            <ResponseBadges alert={alert} />
          </>
        )}
      </>
    ),
  },
  {
    title: "Owner",
    sortBy: ({ client }) => client?.owner ?? "",
    cell: ({ client }) => client?.owner ?? <Muted>{client ? "No owner" : "–"}</Muted>,
  },
  { title: "Opened", sortBy: ({ openedAt }) => openedAt, cell: ({ openedAt }) => <Ago time={openedAt} /> },
];

const OPEN: Column<Alert>[] = [
  ...COLUMNS,
  { title: "Actions", numeric: true, cell: (alert) => <AlertResponse alert={alert} /> },
];
const RESOLVED: Column<Alert>[] = [
  ...COLUMNS,
  { title: "Resolved", numeric: true, cell: ({ resolvedAt }) => resolvedAt && <Ago time={resolvedAt} /> },
];

function NoChannel(): ReactNode {
  return (
    <Notice>
      These alerts are sent nowhere.{" "}
      {useMay("administer") ? (
        <Link href="/settings" className="link">
          Add a Slack channel or a webhook
        </Link>
      ) : (
        "An admin can add a Slack channel or a webhook under Settings."
      )}
    </Notice>
  );
}

export function AlertsScreen(): ReactNode {
  const query = useRead(listAlerts, { params: useView().params }, { refetchInterval: 5 * SECOND });
  const { evaluatedAt, channels, resolved = [] } = query.data ?? {};
  return (
    <Page
      title="Alerts"
      actions={
        evaluatedAt && (
          <Muted>
            Checked <Ago time={evaluatedAt} />
          </Muted>
        )
      }
    >
      {channels === 0 && <NoChannel />}
      <Card title="Open" hint="Each opens once and resolves by itself." flush>
        <Loaded query={query}>
          {({ open }) => (
            <Table
              label="Open alerts"
              columns={OPEN}
              rows={open}
              keyOf={({ id }) => id}
              empty={
                <Empty title={evaluatedAt ? "No open alerts" : "This gateway has not been checked yet"}>
                  Alerts are about what happens now. What older logs show is on the Overview.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
      {resolved.length > 0 && (
        <Card title="Resolved" flush>
          <Table
            label="Resolved alerts"
            columns={RESOLVED}
            rows={resolved}
            keyOf={({ id }) => id}
            empty={null}
            pageSize={5}
          />
        </Card>
      )}
      <RulesCard />
    </Page>
  );
}
