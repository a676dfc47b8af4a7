import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Input } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { getMatrix, keepConnection } from "@/lib/evidence/schemas";
import { MatrixTable } from "./matrix-table";
import { RecordedRuns } from "./recorded-runs";
import { TestClientButton } from "./test-client-button";

export function ClientEvidenceCard({ clientId }: { clientId: number }): ReactNode {
  const { params, query } = useView();
  return (
    <Card
      title="Evidence"
      hint="What each build has shown in tests"
      actions={useMay("manage") && <TestClientButton />}
      flush
    >
      <Loaded query={useRead(getMatrix, { params, query: { ...query, client: clientId } })}>
        {(matrix) => (
          <MatrixTable
            matrix={matrix}
            rows={matrix.rows.filter(({ client }) => client)}
            empty={
              <Empty title="No build is known">
                Evidence belongs to the version that a client declares in clientInfo.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}

function KeepForm({ connectionId }: { connectionId: number }): ReactNode {
  const { params } = useView();
  const write = useWrite(keepConnection);
  if (write.data) return <RecordedRuns runs={write.data.runs} />;
  return (
    <Form
      write={write}
      submit="Keep it"
      onSubmit={({ text }) => write.mutate({ params, body: { connectionId, note: text("note") || undefined } })}
    >
      <Field label="Note">
        <Input name="note" maxLength={5000} placeholder="Optional, such as: the canary" />
      </Field>
    </Form>
  );
}

export function KeepButton({ connectionId }: { connectionId: number }): ReactNode {
  return (
    <DialogButton
      label="Keep"
      look="ghost"
      title="Keep this connection as evidence"
      description="It is graded for the whole path, and frozen with a copy of its requests."
    >
      {() => <KeepForm connectionId={connectionId} />}
    </DialogButton>
  );
}
