import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Input } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Ago, CodeBlock } from "@/components/ui/text";
import { createToken, listTokens, revokeToken } from "@/lib/access/schemas";
import type { Reply } from "@/lib/base/contract";

type Token = Reply<typeof listTokens>["tokens"][number];

function NewToken(): ReactNode {
  const write = useWrite(createToken);
  if (write.data)
    return <CodeBlock text={`export ERAWATCH_URL=${location.origin}\nexport ERAWATCH_TOKEN=${write.data.secret}`} />;
  return (
    <Form write={write} submit="Create token" onSubmit={({ text }) => write.mutate({ body: { name: text("name") } })}>
      <Field label="Name">
        <Input name="name" required maxLength={100} placeholder="Nightly upload" />
      </Field>
    </Form>
  );
}

function Revoke({ token }: { token: Token }): ReactNode {
  const write = useWrite(revokeToken);
  return (
    <DialogButton
      label="Revoke"
      look="ghost"
      title={`Revoke ${token.name}?`}
      description="Whatever uses it stops working at once."
    >
      {() => (
        <Form
          write={write}
          submit="Revoke token"
          look="danger"
          onSubmit={() => write.mutate({ params: { tokenId: token.id } })}
        />
      )}
    </DialogButton>
  );
}

const COLUMNS: Column<Token>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Created", cell: ({ createdAt }) => <Ago time={createdAt} /> },
  { title: "Actions", numeric: true, cell: (token) => <Revoke token={token} /> },
];

export function TokensCard(): ReactNode {
  const query = useRead(listTokens, {});
  const create = (
    <DialogButton label="New token" title="New API token" description="It acts as you, and is shown only once.">
      {() => <NewToken />}
    </DialogButton>
  );
  return (
    <Card
      title="Your API tokens"
      hint="For the command line on another machine, and for scripts."
      actions={create}
      flush
    >
      <Loaded query={query}>
        {({ tokens }) => (
          <Table
            label="API tokens"
            columns={COLUMNS}
            rows={tokens}
            keyOf={({ id }) => id}
            empty={<Empty title="No tokens">On the server's own machine, the erawatch command needs none.</Empty>}
          />
        )}
      </Loaded>
    </Card>
  );
}
