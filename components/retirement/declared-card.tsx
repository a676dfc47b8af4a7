import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead, useWrite } from "@/components/api/hooks";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Check, type Entries, Field, FileInput, Form, Input } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import type { Reply } from "@/lib/base/contract";
import { declareClients, listDeclarations, removeDeclaration } from "@/lib/clients/schemas";

type Declaration = Reply<typeof listDeclarations>["declarations"][number];

const OPTIONAL_FIELDS = { caller: "Caller", owner: "Owner", sdk: "SDK", cadence: "How often" };

function DeclareForm({ fromFile, close }: { fromFile: boolean; close(): void }): ReactNode {
  const { gateway } = useView();
  const write = useWrite(declareClients);

  async function declare({ text, has, data }: Entries): Promise<void> {
    const client = {
      name: text("name"),
      ...Object.fromEntries(Object.keys(OPTIONAL_FIELDS).map((field) => [field, text(field) || undefined])),
    };
    const what = fromFile ? { csv: await (data.get("file") as File).text() } : { clients: [client] };
    write.mutate({ body: { ...what, gateway: has("everywhere") ? undefined : gateway.id } }, { onSuccess: close });
  }
  return (
    <Form write={write} submit="Declare" onSubmit={declare}>
      {fromFile ? (
        <Field label="CSV file" hint="Columns: name, caller, owner, SDK, how often. Only name is needed.">
          <FileInput name="file" required />
        </Field>
      ) : (
        <>
          <Field label="Name" hint="Exactly as the client sends it in clientInfo.">
            <Input name="name" required maxLength={120} />
          </Field>
          <div className="grid grid-cols-2 gap-3">
            {Object.entries(OPTIONAL_FIELDS).map(([name, label]) => (
              <Field key={name} label={label}>
                <Input name={name} maxLength={120} placeholder="Optional" />
              </Field>
            ))}
          </div>
        </>
      )}
      <Check name="everywhere">Expect it on every gateway, not only on {gateway.id}</Check>
    </Form>
  );
}

export function DeclaredCard(): ReactNode {
  const declarations = useRead(listDeclarations, {});
  const mayManage = useMay("manage");
  const columns: Column<Declaration>[] = [
    { title: "Client", cell: ({ clientId, name, caller }) => <ClientLink client={{ id: clientId, name, caller }} /> },
    { title: "Owner", cell: ({ owner }) => owner },
    { title: "SDK", cell: ({ sdk }) => sdk },
    { title: "How often", cell: ({ cadence }) => cadence },
    { title: "Gateway", cell: ({ gateway }) => gateway ?? "All" },
    {
      title: "Actions",
      numeric: true,
      cell: ({ id, name }) =>
        mayManage && (
          <ConfirmButton
            label="Remove"
            question={`Stop expecting ${name}?`}
            consequence="A verdict no longer waits to see it."
            submit="Remove it"
            call={removeDeclaration}
            input={{ params: { declarationId: id } }}
          />
        ),
    },
  ];
  const actions =
    mayManage &&
    [false, true].map((fromFile) => (
      <DialogButton
        key={String(fromFile)}
        label={fromFile ? "Import CSV" : "Declare a client"}
        title="Declare clients"
        description="No removal is safe until each has been seen."
      >
        {(close) => <DeclareForm fromFile={fromFile} close={close} />}
      </DialogButton>
    ));
  return (
    <Card title="Declared clients" hint="Those that call rarely, or have not called yet" actions={actions} flush>
      <Loaded query={declarations}>
        {(data) => (
          <Table
            label="Declared clients"
            columns={columns}
            rows={data.declarations}
            keyOf={({ id }) => id}
            pageSize={10}
            empty={
              <Empty title="None is declared">
                A quarterly job may not show in 35 days of logs. Declare it, and the verdict waits for it.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
