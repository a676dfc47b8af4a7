import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Mono } from "@/components/ui/text";
import { type Delivery, listDeliveries, listLogSources } from "@/lib/ingest/schemas";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import { StartPolling } from "./start-polling";

const STATES: Record<Delivery["state"], ReactNode> = {
  on: <Badge tone="good">On</Badge>,
  off: <Badge>Off</Badge>,
  unknown: <Badge tone="warn">Unknown</Badge>,
};

function NextStep({ kind, locations, commands }: Delivery): ReactNode {
  const polled = useRead(listLogSources, { params: useView().params }).data?.logSources;
  const [location] = locations;
  if (polled?.some((source) => source.kind === kind)) return <Badge tone="accent">Polled</Badge>;
  if (location) return polled && <StartPolling label="Poll" suggestion={{ kind, location }} />;
  if (!commands) return null;
  return (
    <DialogButton
      label="Turn on"
      title={`Turn on: ${SOURCE_KINDS[kind].title}`}
      description="Run this in Erawatch's folder, with credentials that may create the resources. AWS charges for the logs."
    >
      {() => <CodeBlock text={commands} />}
    </DialogButton>
  );
}

const COLUMNS: Column<Delivery>[] = [
  { title: "Kind", className: "whitespace-nowrap font-medium", cell: ({ kind }) => SOURCE_KINDS[kind].title },
  { title: "State", cell: ({ state }) => STATES[state] },
  {
    title: "Goes to",
    className: "w-full min-w-64",
    cell: ({ locations, note }) => (
      <>
        {locations.map((location) => (
          <p key={location} className="break-all">
            <Mono>{location}</Mono>
          </p>
        ))}
        {note && <p className="text-muted text-xs">{note}</p>}
      </>
    ),
  },
  { title: "Next step", numeric: true, cell: (delivery) => <NextStep {...delivery} /> },
];

export function FoundLogsCard(): ReactNode {
  const { params } = useView();
  const enabled = useMay("administer");
  const found = useRead(listDeliveries, { params }, { enabled });
  if (!enabled) return null;
  const again = (
    <Button disabled={found.isFetching} onClick={() => found.refetch()}>
      Look again
    </Button>
  );
  return (
    <Card title="Logs found in AWS" hint="What the gateway logs, and where to" actions={again} flush>
      <Loaded query={found} height={240}>
        {({ deliveries }) => (
          <Table label="Log deliveries" columns={COLUMNS} rows={deliveries} keyOf={({ kind }) => kind} empty={null} />
        )}
      </Loaded>
    </Card>
  );
}
