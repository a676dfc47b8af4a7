import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Card } from "@/components/ui/card";
import { Mono } from "@/components/ui/text";
import { type FieldMapping, MAPPED_FIELD_NAMES, MAPPED_FIELDS } from "@/lib/ingest/formats/access/mapping";
import { configureSources, getSourceSettings } from "@/lib/ingest/schemas";
import { MappingButton } from "./mapping-editor";

function Saved({ mapping }: { mapping: FieldMapping }): ReactNode {
  return (
    <dl className="grid gap-x-8 gap-y-2 border-t px-4 py-3 sm:grid-cols-2 lg:grid-cols-4">
      {MAPPED_FIELD_NAMES.filter((field) => mapping[field]).map((field) => (
        <div key={field} className="min-w-0 break-all">
          <dt className="text-muted text-xs">{MAPPED_FIELDS[field]}</dt>
          <dd>
            <Mono>{mapping[field]}</Mono>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function AccessLogsCard(): ReactNode {
  const { params } = useView();
  const { data } = useRead(getSourceSettings, { params });
  const actions = useMay("manage") && data && (
    <>
      {data.mapping && (
        <ConfirmButton
          label="Remove"
          question="Remove the field mapping?"
          consequence="What has been read stays. Further lines of this log are rejected."
          submit="Remove"
          call={configureSources}
          input={{ params, body: { mapping: null } }}
        />
      )}
      <MappingButton saved={data.mapping} />
    </>
  );
  const hint = (
    <>
      nginx, Envoy and agentgateway need only their recipe from <Mono>deploy/recipes</Mono>, and Kong nothing. Any other
      JSON log needs a field mapping
    </>
  );
  return (
    <Card title="Access logs of other gateways" hint={hint} actions={actions} flush>
      {data?.mapping && <Saved mapping={data.mapping} />}
    </Card>
  );
}
