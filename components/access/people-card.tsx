import type { ComponentProps, ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Select } from "@/components/ui/form";
import { Failure, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock } from "@/components/ui/text";
import { createInvitation, listUsers, updateUser } from "@/lib/access/schemas";
import { type Reply, ROLES, type Role } from "@/lib/base/contract";

type User = Reply<typeof listUsers>["users"][number];

const ROLE_TITLES: Record<Role, string> = {
  viewer: "Viewer: reads everything",
  operator: "Operator: also uploads and edits",
  approver: "Approver: also approves changes",
  admin: "Admin: also manages people",
};

function RoleSelect(props: ComponentProps<"select">): ReactNode {
  return (
    <Select {...props}>
      {ROLES.map((role) => (
        <option key={role} value={role}>
          {ROLE_TITLES[role]}
        </option>
      ))}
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

const COLUMNS: Column<User>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Email", cell: ({ email }) => email },
  { title: "Role", cell: (user) => <RoleOf user={user} /> },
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
