import { useQueryClient } from "@tanstack/react-query";
import { FileArchive } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useClock } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input } from "@/components/ui/form";
import { save } from "@/components/ui/save";
import { CodeBlock } from "@/components/ui/text";
import { getSigningKey } from "@/lib/audit/schemas";
import { fileNameOf } from "@/lib/base/download";
import { iso } from "@/lib/base/time";
import { exportChange, exportGateway } from "@/lib/exports/schemas";

function ExportForm({ changeId }: { changeId?: number }): ReactNode {
  const { params } = useView();
  const clock = useClock();
  const queries = useQueryClient();
  const [savedAs, setSavedAs] = useState<string>();

  async function download({ text }: Entries): Promise<void> {
    const [from, to] = ["from", "to"].map((name) => (text(name) ? iso(clock.parse(text(name))) : undefined));
    const response = await (changeId
      ? api(exportChange, { params: { changeId } })
      : api(exportGateway, { params, query: { from, to } }));
    save(fileNameOf(response), await response.blob());
    setSavedAs(fileNameOf(response));
    void queries.invalidateQueries();
  }

  if (savedAs) {
    return (
      <>
        <p>
          The bundle is saved. Give the auditor the{" "}
          <a href={getSigningKey.path} className="link">
            public key
          </a>{" "}
          by another way, and they can check it with no server:
        </p>
        <CodeBlock text={`erawatch verify ${savedAs} --key erawatch-public-key.pem`} />
      </>
    );
  }
  const zone = clock.zoneAt(Date.now());
  return (
    <Form submit="Export" onSubmit={download}>
      {!changeId && (
        <div className="flex gap-3">
          <Field label={`From (${zone})`} hint="Empty for the start of the data.">
            <Input name="from" type="datetime-local" />
          </Field>
          <Field label={`To (${zone})`} hint="Empty for now.">
            <Input name="to" type="datetime-local" />
          </Field>
        </div>
      )}
    </Form>
  );
}

export function ExportButton({ changeId }: { changeId?: number }): ReactNode {
  const { gateway } = useView();
  return (
    <DialogButton
      label={
        <>
          <FileArchive /> Export bundle
        </>
      }
      look={changeId ? "plain" : "primary"}
      title={`Export the audit bundle of ${changeId ? `change ${changeId}` : gateway.id}`}
      description="A signed ZIP file with a printable report, the same as CSV and JSON, the audit log, and the evidence with its attachments."
    >
      {() => <ExportForm changeId={changeId} />}
    </DialogButton>
  );
}
