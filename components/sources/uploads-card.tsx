import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Muted } from "@/components/ui/text";
import type { Reply } from "@/lib/base/contract";
import { listUploads } from "@/lib/ingest/schemas";
import { ReceiptDetails } from "./receipt";

const COLUMNS: Column<Reply<typeof listUploads>["uploads"][number]>[] = [
  { title: "Upload", className: "max-w-56 truncate font-medium", cell: ({ name }) => name },
  {
    title: "Receipt",
    cell: ({ receipt, failure }) => (
      <>
        {receipt && (!failure || receipt.accepted > 0) && <ReceiptDetails receipt={receipt} />}
        {failure && <p className="text-bad">{failure}</p>}
        {!receipt && <Muted>Still running, or interrupted</Muted>}
      </>
    ),
  },
  { title: "By", cell: ({ uploadedBy }) => uploadedBy },
  { title: "When", numeric: true, cell: ({ startedAt }) => <Ago time={startedAt} /> },
];

export function UploadsCard(): ReactNode {
  return (
    <Card title="Recent uploads" hint="For all gateways" flush>
      <Loaded query={useRead(listUploads, {})}>
        {({ uploads }) => (
          <Table
            label="Recent uploads"
            columns={COLUMNS}
            rows={uploads}
            keyOf={({ id }) => id}
            pageSize={5}
            empty={<Empty title="Nothing has been uploaded" />}
          />
        )}
      </Loaded>
    </Card>
  );
}
