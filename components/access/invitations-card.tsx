import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Failure } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Ago } from "@/components/ui/text";
import { listInvitations, revokeInvitation } from "@/lib/access/schemas";
import type { Reply } from "@/lib/base/contract";

type Invitation = Reply<typeof listInvitations>["invitations"][number];

function Withdraw({ id }: { id: string }): ReactNode {
  const write = useWrite(revokeInvitation);
  return (
    <>
      <Failure error={write.error} />
      <Button look="ghost" onClick={() => write.mutate({ params: { invitationId: id } })}>
        Withdraw
      </Button>
    </>
  );
}

const COLUMNS: Column<Invitation>[] = [
  { title: "Role", className: "capitalize", cell: ({ role }) => role },
  { title: "Invited by", cell: ({ madeBy }) => madeBy },
  { title: "Expires", cell: ({ expiresAt }) => <Ago time={expiresAt} /> },
  { title: "Actions", numeric: true, cell: ({ id }) => <Withdraw id={id} /> },
];

/** Absent while there are none. */
export function InvitationsCard(): ReactNode {
  const invitations = useRead(listInvitations, {}).data?.invitations ?? [];
  if (invitations.length === 0) return null;
  return (
    <Card title="Open invitations" flush>
      <Table label="Open invitations" columns={COLUMNS} rows={invitations} keyOf={({ id }) => id} empty={null} />
    </Card>
  );
}
