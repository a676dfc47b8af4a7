import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input, Select } from "@/components/ui/form";
import { addLogSource, POLLED_KINDS, type PolledKind, usualLogGroup } from "@/lib/ingest/schemas";
import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";

interface Suggestion {
  kind: PolledKind;
  location: string;
}

function PollingForm({ suggestion, close }: { suggestion?: Suggestion; close(): void }): ReactNode {
  const { params } = useView();
  const write = useWrite(addLogSource);
  const [kind, setKind] = useState<PolledKind>(suggestion?.kind ?? "cloudtrail");

  function submit({ text }: Entries): void {
    const location = text("location");
    const place = location.startsWith("s3:") ? { s3Url: location } : { logGroup: location };
    write.mutate({ params, body: { kind, ...place, backfillDays: Number(text("days")) } }, { onSuccess: close });
  }

  return (
    <Form write={write} submit="Start polling" onSubmit={submit}>
      <Field label="Kind">
        <Select value={kind} onChange={({ target }) => setKind(target.value as PolledKind)}>
          {POLLED_KINDS.map((each) => (
            <option key={each} value={each}>
              {SOURCE_KINDS[each].title}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Log group or S3 prefix" hint="The name of a log group, or s3://bucket/prefix/.">
        <Input
          key={kind}
          name="location"
          required
          defaultValue={suggestion?.kind === kind ? suggestion.location : usualLogGroup(kind, params.gatewayId)}
        />
      </Field>
      <Field label="Days to read back" hint="A verdict looks at 35.">
        <Input name="days" type="number" required min={0} max={400} defaultValue={35} />
      </Field>
    </Form>
  );
}

export function StartPolling({ label, suggestion }: { label: string; suggestion?: Suggestion }): ReactNode {
  return (
    <DialogButton
      label={label}
      title="Poll a source"
      description="A log group needs the permission logs:FilterLogEvents; a bucket, s3:ListBucket and s3:GetObject."
    >
      {(close) => <PollingForm suggestion={suggestion} close={close} />}
    </DialogButton>
  );
}
