import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import { DialogButton } from "@/components/ui/dialog";
import { Check, type Entries, Field, Form, Input, Select } from "@/components/ui/form";
import { unique } from "@/lib/base/collections";
import { type Client, SUGGESTED_LABELS, updateClient } from "@/lib/clients/schemas";
import { PUBLISHED_VERSIONS } from "@/lib/protocol/versions";

function EditForm({ client, close }: { client: Client; close(): void }): ReactNode {
  const write = useWrite(updateClient);
  const [hasFallback, setHasFallback] = useState(client.approvedFallback !== null);
  const labelNames = unique([...SUGGESTED_LABELS, ...Object.keys(client.labels)]);

  function save({ text }: Entries): void {
    const body = {
      name: text("name"),
      owner: text("owner") || null,
      labels: Object.fromEntries(labelNames.map((name) => [name, text(`label:${name}`)]).filter(([, value]) => value)),
      expectedVersion: text("expectedVersion") || null,
      approvedFallback: hasFallback ? { reason: text("reason"), reviewAt: text("reviewAt") } : null,
    };
    write.mutate({ params: { clientId: client.id }, body }, { onSuccess: close });
  }

  return (
    <Form write={write} submit="Save" onSubmit={save}>
      <div className="flex gap-3">
        <Field label="Name">
          <Input name="name" required maxLength={120} defaultValue={client.name} />
        </Field>
        <Field label="Owner">
          <Input name="owner" maxLength={200} defaultValue={client.owner ?? ""} placeholder="A team or an address" />
        </Field>
      </div>
      <div className="grid grid-cols-3 gap-3 capitalize">
        {labelNames.map((name) => (
          <Field key={name} label={name}>
            <Input name={`label:${name}`} maxLength={100} defaultValue={client.labels[name]} />
          </Field>
        ))}
      </div>
      <Field label="Expected version" hint="A connection below it, while the gateway serves it, is a downgrade.">
        <Select name="expectedVersion" defaultValue={client.expectedVersion ?? ""}>
          <option value="">None</option>
          {unique([...PUBLISHED_VERSIONS, client.expectedVersion ?? []].flat())
            .toReversed()
            .map((version) => (
              <option key={version}>{version}</option>
            ))}
        </Select>
      </Field>
      <Check checked={hasFallback} onChange={({ target }) => setHasFallback(target.checked)}>
        Approve a fallback below the expected version, until a review
      </Check>
      {hasFallback && (
        <div className="flex gap-3">
          <Field label="Reason">
            <Input name="reason" required maxLength={500} defaultValue={client.approvedFallback?.reason} />
          </Field>
          <Field label="Review by">
            <Input name="reviewAt" type="date" required defaultValue={client.approvedFallback?.reviewAt.slice(0, 10)} />
          </Field>
        </div>
      )}
    </Form>
  );
}

export function EditClient({ client }: { client: Client }): ReactNode {
  return (
    <DialogButton label="Edit" title="Edit client" description="A client is the same on every gateway.">
      {(close) => <EditForm client={client} close={close} />}
    </DialogButton>
  );
}
