import { type ReactNode, useDeferredValue, useId, useState } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Input, Select, TextArea } from "@/components/ui/form";
import { Failure, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import { unique } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import {
  type FieldMapping,
  MAPPED_FIELD_NAMES,
  MAPPED_FIELDS,
  type MappedField,
  pathsIn,
} from "@/lib/ingest/formats/access/mapping";
import { PRESETS } from "@/lib/ingest/formats/access/presets";
import { configureSources, tryMapping } from "@/lib/ingest/schemas";

type Draft = Partial<FieldMapping>;
type Tried = Reply<typeof tryMapping>["requests"][number] & { line: number };

const FIELDS_SHOWN = 10;

const COLUMNS: Column<Tried>[] = [
  { title: "Client", cell: ({ client }) => client ?? <Muted>Unidentified</Muted> },
  { title: "Method", cell: ({ method }) => <Mono>{method}</Mono> },
  {
    title: "Version",
    className: "whitespace-nowrap",
    cell: ({ version, basis }) => (basis === "assumed" ? `${version}, assumed` : version),
  },
  {
    title: "Outcome",
    numeric: true,
    cell: ({ status, fault, isWorkingCall }) =>
      isWorkingCall ? <Badge tone="good">Working call</Badge> : (fault ?? status),
  },
];

function keysIn(lines: string): string[] {
  try {
    const [first = ""] = lines.trim().split(/\n(?=\{)/, 1);
    return unique(pathsIn(JSON.parse(first)));
  } catch {
    return [];
  }
}

/** What the mapping cannot show, said before it is saved. */
function warningsOf({ version, verb, method, requestBody, code, responseBody }: Draft): string[] {
  return [
    !version && "Without the version header, calls are of unknown version.",
    !method && !requestBody && "Without the method, every answered request counts as a working call, pings too.",
    !verb && "Without the HTTP method, a GET is taken for a POST.",
    !code && !responseBody && "Without the error code, a 400 is not counted as -32020 or -32022.",
  ].filter((warning) => warning !== false);
}

function Trial({ mapping, lines }: { mapping: FieldMapping; lines: string }): ReactNode {
  const { params } = useView();
  const { data, error } = useRead(tryMapping, { params, body: { mapping, lines } }, { refetchInterval: false });
  if (error || !data) return <Failure error={error} />;
  const { skipped, problems } = data.receipt;
  return (
    <div className="flex flex-col gap-2">
      {data.requests.length > 0 && (
        <div className="overflow-hidden rounded-md border border-t-0">
          <Table
            label="How the sample is read"
            columns={COLUMNS}
            rows={data.requests.map((request, line) => ({ ...request, line }))}
            keyOf={({ line }) => line}
            pageSize={5}
            empty={null}
          />
        </div>
      )}
      {skipped > 0 && <Notice>Skipped as no MCP traffic, by their path and headers: {skipped}.</Notice>}
      {problems[0] && (
        <Notice tone="warn">
          Line {problems[0].line} is rejected. {problems[0].reason}
        </Notice>
      )}
    </div>
  );
}

function MappingForm({ saved, close }: { saved: FieldMapping | null; close(): void }): ReactNode {
  const { params } = useView();
  const write = useWrite(configureSources);
  const suggestions = useId();
  const [draft, setDraft] = useState<Draft>(saved ?? {});
  const [lines, setLines] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  const sample = useDeferredValue(lines);
  const mapping = draft.time && draft.status ? (draft as FieldMapping) : undefined;
  const set = (field: MappedField, path: string): void => setDraft({ ...draft, [field]: path.trim() || undefined });
  const warnings = warningsOf(draft);

  return (
    <Form
      write={write}
      submit="Save mapping"
      disabled={!mapping}
      onSubmit={() => write.mutate({ params, body: { mapping } }, { onSuccess: close })}
    >
      <Field
        label="Sample lines"
        hint="Optional. They suggest the keys and show how they are read, and are not stored."
      >
        <TextArea
          className="font-mono text-xs"
          wrap="off"
          value={lines}
          onChange={({ target }) => setLines(target.value)}
        />
      </Field>
      {mapping && sample.trim() && <Trial mapping={mapping} lines={sample} />}
      <Field label="Start from">
        <Select value="" onChange={({ target }) => setDraft(PRESETS[target.value as keyof typeof PRESETS])}>
          <option value="" disabled>
            A preset…
          </option>
          {Object.keys(PRESETS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <div className="grid gap-3 sm:grid-cols-2">
        {MAPPED_FIELD_NAMES.filter((field, i) => showsAll || i < FIELDS_SHOWN || field in draft).map((field) => (
          <Field key={field} label={MAPPED_FIELDS[field]}>
            <Input
              className="font-mono text-xs"
              list={suggestions}
              placeholder={field === "time" || field === "status" ? "required" : undefined}
              value={draft[field] ?? ""}
              onChange={({ target }) => set(field, target.value)}
            />
          </Field>
        ))}
      </div>
      {!showsAll && (
        <Button look="ghost" className="self-start" onClick={() => setShowsAll(true)}>
          Show all fields
        </Button>
      )}
      <datalist id={suggestions}>
        {keysIn(sample).map((key) => (
          <option key={key} value={key} />
        ))}
      </datalist>
      {mapping && warnings.length > 0 && <Notice>{warnings.join(" ")}</Notice>}
    </Form>
  );
}

export function MappingButton({ saved }: { saved: FieldMapping | null }): ReactNode {
  return (
    <DialogButton
      label={saved ? "Edit mapping" : "Map fields"}
      place="side"
      title="Field mapping"
      description="Where each fact stands in a line: a key, keys joined by dots, or a|b for the first that has a value."
    >
      {(close) => <MappingForm saved={saved} close={close} />}
    </DialogButton>
  );
}
