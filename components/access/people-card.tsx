import type { ComponentProps, ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead, useWrite } from "@/components/api/hooks";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Options, Select } from "@/components/ui/form";
import { Failure, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Muted } from "@/components/ui/text";
import { createInvitation, createPasswordLink, listUsers, type User, updateUser } from "@/lib/access/schemas";
import type { Role } from "@/lib/base/contract";

const ROLE_TITLES: Record<Role, string> = {
  viewer: "Viewer: reads everything",
  operator: "Operator: also uploads and edits",
  approver: "Approver: also approves changes",
  admin: "Admin: also manages people",
};

function RoleSelect(props: ComponentProps<"select">): ReactNode {
  return (
    <Select {...props}>
      <Options titles={ROLE_TITLES} />
    </Select>
  );
}

function Invite(): ReactNode {
  const write = useWrite(createInvitation);
  if (write.data) return <CodeBlock text={location.origin + write.data.path} />;
  return (
    <Form
      write={write}
      submit="Create link"
      onSubmit={({ text }) => write.mutate({ body: { role: text("role") as Role } })}
    >
      <Field label="Role">
        <RoleSelect name="role" />
      </Field>
    </Form>
  );
}

function RoleOf({ user }: { user: User }): ReactNode {
  const write = useWrite(updateUser);
  if (user.disabled) return <Badge>Disabled</Badge>;
  if (user.issuer)
    return (
      <span>
        <span className="capitalize">{user.role}</span> <Muted>by their groups</Muted>
      </span>
    );
  return (
    <div className="flex flex-col items-start gap-1">
      <RoleSelect
        aria-label={`Role of ${user.name}`}
        value={user.role}
        onChange={({ target }) => write.mutate({ params: { userId: user.id }, body: { role: target.value as Role } })}
      />
      <Failure error={write.error} />
    </div>
  );
}

function PasswordLink({ user }: { user: User }): ReactNode {
  const write = useWrite(createPasswordLink);
  if (write.data) return <CodeBlock text={location.origin + write.data.path} />;
  return <Form write={write} submit="Create link" onSubmit={() => write.mutate({ params: { userId: user.id } })} />;
}

function Actions({ user }: { user: User }): ReactNode {
  const verb = user.disabled ? "Enable" : "Disable";
  return (
    <>
      {!user.issuer && !user.disabled && (
        <DialogButton
          label="Reset password"
          look="ghost"
          title={`New password for ${user.name}`}
          description="Send them the link. It works once, for a day."
        >
          {() => <PasswordLink user={user} />}
        </DialogButton>
      )}
      <ConfirmButton
        label={verb}
        question={`${verb} ${user.name}?`}
        consequence={
          user.disabled
            ? "They can sign in again."
            : "Their sessions end, and their invitations and tokens are revoked for good, those of log senders too. Their history stays."
        }
        submit={`${verb} user`}
        look={user.disabled ? "primary" : "danger"}
        call={updateUser}
        input={{ params: { userId: user.id }, body: { disabled: !user.disabled } }}
      />
    </>
  );
}

const COLUMNS: Column<User>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Email", cell: ({ email }) => email },
  { title: "Signs in with", cell: ({ issuer }) => (issuer ? new URL(issuer).host : "A password") },
  { title: "Role", cell: (user) => <RoleOf user={user} /> },
  { title: "Actions", numeric: true, cell: (user) => <Actions user={user} /> },
];

export function PeopleCard(): ReactNode {
  const query = useRead(listUsers, {});
  const invite = (
    <DialogButton
      label="Invite"
      title="Invite someone"
      description="Send them the link. It works once, for seven days."
    >
      {() => <Invite />}
    </DialogButton>
  );
  return (
    <Card title="People" actions={invite} flush>
      <Loaded query={query}>
        {({ users }) => <Table label="People" columns={COLUMNS} rows={users} keyOf={({ id }) => id} empty={null} />}
      </Loaded>
    </Card>
  );
}
