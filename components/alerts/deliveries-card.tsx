import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { type Column, Table } from "@/components/ui/table";
import { type Delivery, listAlertDeliveries } from "@/lib/alerts/schemas";

const STATES: Record<Delivery["state"], { title: string; tone: Tone }> = {
  pending: { title: "Waiting", tone: "warn" },
  delivered: { title: "Delivered", tone: "good" },
  failed: { title: "Failed", tone: "bad" },
};

export function DeliveryState({ delivery: { state, outcome } }: { delivery: Delivery }): ReactNode {
  return (
    <span className="flex items-center gap-2">
      <Badge tone={STATES[state].tone}>{STATES[state].title}</Badge>
      {state !== "delivered" && <span className="whitespace-normal text-left text-muted text-xs">{outcome}</span>}
    </span>
  );
}

const COLUMNS: Column<Delivery>[] = [
  { title: "When", cell: ({ createdAt }) => <Ago time={createdAt} /> },
  { title: "Channel", cell: ({ channel }) => channel },
  { title: "Message", className: "min-w-48 [overflow-wrap:anywhere]", cell: ({ summary }) => summary },
  { title: "Outcome", cell: (delivery) => <DeliveryState delivery={delivery} /> },
  { title: "Attempts", numeric: true, cell: ({ attempts }) => attempts },
];

/** Absent until something has been sent. */
export function DeliveriesCard(): ReactNode {
  const deliveries = useRead(listAlertDeliveries, {}).data?.deliveries ?? [];
  if (deliveries.length === 0) return null;
  return (
    <Card title="Deliveries" hint="A message that waits is tried again for a day." flush>
      <Table label="Deliveries" columns={COLUMNS} rows={deliveries} keyOf={({ id }) => id} empty={null} pageSize={10} />
    </Card>
  );
}
