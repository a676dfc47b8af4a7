import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead } from "@/components/api/hooks";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { type Column, Table } from "@/components/ui/table";
import { listInvitations, revokeInvitation } from "@/lib/access/schemas";
import type { Reply } from "@/lib/base/contract";

type Invitation = Reply<typeof listInvitations>["invitations"][number];

const COLUMNS: Column<Invitation>[] = [
  { title: "Role", className: "capitalize", cell: ({ role }) => role },
  { title: "Invited by", cell: ({ madeBy }) => madeBy },
  { title: "Expires", cell: ({ expiresAt }) => <Ago time={expiresAt} /> },
  {
    title: "Actions",
    numeric: true,
    cell: ({ id }) => (
      <ConfirmButton
        label="Withdraw"
        question="Withdraw this invitation?"
        consequence="Its link stops working."
        submit="Withdraw it"
        call={revokeInvitation}
        input={{ params: { invitationId: id } }}
      />
    ),
  },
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
