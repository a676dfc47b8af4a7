"use client";

import type { ReactNode } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useMay } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input, TextArea } from "@/components/ui/form";
import { Page } from "@/components/ui/page";
import { Failure, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import type { Scenario } from "@/lib/evidence/catalogue";
import {
  addScenario,
  type EvidenceSettings,
  getEvidenceSettings,
  type SafeTool,
  updateEvidenceSettings,
} from "@/lib/evidence/schemas";
import { useScenarios } from "./results";

function toolIn({ text }: Entries): SafeTool | null {
  try {
    return text("tool") ? { name: text("tool"), arguments: JSON.parse(text("arguments") || "{}") } : null;
  } catch {
    throw new Error("The arguments are not valid JSON.");
  }
}

function ProbeSettingsCard({ settings: { endpoint, safeTool } }: { settings: EvidenceSettings }): ReactNode {
  const { params, gateway } = useView();
  const write = useWrite(updateEvidenceSettings);
  const save = (entries: Entries): void =>
    write.mutate({ params, body: { endpoint: entries.text("endpoint") || null, safeTool: toolIn(entries) } });
  const mayAdminister = useMay("administer");
  return (
    <Card
      title="Probe"
      hint="It also runs by itself after each applied change, if the server has credentials for the address."
    >
      <Form
        write={write}
        submit={write.isSuccess ? "Saved" : "Save"}
        look="plain"
        disabled={!mayAdminister}
        onSubmit={save}
      >
        <fieldset disabled={!mayAdminister} onChange={write.reset} className="grid gap-3 lg:grid-cols-3">
          <Field label="MCP address">
            <Input
              name="endpoint"
              type="url"
              defaultValue={endpoint ?? ""}
              placeholder={gateway.driver === "agentcore" ? "The one that AWS names" : "https://"}
            />
          </Field>
          <Field label="Safe tool" hint="The only tool that a probe calls.">
            <Input name="tool" defaultValue={safeTool?.name} placeholder="None" />
          </Field>
          <Field label="Its arguments" hint="JSON. Every user can read them.">
            <Input
              name="arguments"
              defaultValue={safeTool ? JSON.stringify(safeTool.arguments) : ""}
              placeholder="{}"
              className="font-mono text-xs"
            />
          </Field>
        </fieldset>
      </Form>
    </Card>
  );
}

function AddScenarioForm({ close }: { close(): void }): ReactNode {
  const write = useWrite(addScenario);
  return (
    <Form
      write={write}
      submit="Add"
      onSubmit={({ text }) =>
        write.mutate({ body: { id: text("id"), title: text("title"), meaning: text("meaning") } }, { onSuccess: close })
      }
    >
      <div className="flex gap-3">
        <Field label="Title">
          <Input name="title" required maxLength={80} />
        </Field>
        <Field label="Id" hint="Lower case, with dashes.">
          <Input name="id" required maxLength={60} placeholder="refund-flow" />
        </Field>
      </div>
      <Field label="What has to be seen for a pass">
        <TextArea name="meaning" required maxLength={500} />
      </Field>
    </Form>
  );
}

function CatalogueCard({ settings }: { settings: EvidenceSettings }): ReactNode {
  const { params } = useView();
  const write = useWrite(updateEvidenceSettings);
  const [mayAdminister, mayManage] = [useMay("administer"), useMay("manage")];
  // The reply is newer than the settings until they have been read again.
  const current = write.data ?? settings;

  const requirement = (title: string, field: "requiredOfGateway" | "requiredOfClients"): Column<Scenario> => ({
    title,
    sortBy: ({ id }) => -Number(current[field].includes(id)),
    cell: ({ id, title: name }) => (
      <input
        type="checkbox"
        aria-label={`${name}: ${title.toLowerCase()}`}
        className="block size-4 accent-accent"
        disabled={!mayAdminister || write.isPending}
        checked={current[field].includes(id)}
        onChange={({ target }) =>
          write.mutate({
            params,
            body: { [field]: target.checked ? [...current[field], id] : current[field].filter((each) => each !== id) },
          })
        }
      />
    ),
  });
  const columns: Column<Scenario>[] = [
    {
      title: "Scenario",
      sortBy: ({ title }) => title,
      cell: ({ title, essentialFor = [] }) => (
        <span className="flex flex-wrap items-center gap-x-2 font-medium">
          {title}
          {essentialFor.map((subject) => (
            <Badge key={subject}>Essential for a {subject}</Badge>
          ))}
        </span>
      ),
    },
    { title: "Id", className: "whitespace-nowrap", cell: ({ id }) => <Mono>{id}</Mono> },
    { title: "Group", sortBy: ({ group }) => group, cell: ({ group }) => <Muted>{group}</Muted> },
    { title: "What has to be seen", className: "min-w-64", cell: ({ meaning }) => meaning },
    requirement("Required of the gateway", "requiredOfGateway"),
    requirement("Required of clients", "requiredOfClients"),
  ];
  const add = mayManage && (
    <DialogButton
      label="Add a scenario"
      title="Add a scenario"
      description="It is shared by all gateways, and cannot be changed once results may refer to it."
    >
      {(close) => <AddScenarioForm close={close} />}
    </DialogButton>
  );
  return (
    <Card
      title="Scenarios"
      hint="A change needs a waiver until the gateway, or each client that the change moves, has passed what is required of it."
      actions={add}
      flush
    >
      <Failure error={write.error} />
      <Table label="Scenarios" columns={columns} rows={useScenarios()} keyOf={({ id }) => id} empty={null} />
    </Card>
  );
}

export function EvidenceSettingsScreen(): ReactNode {
  return (
    <Page title="Scenarios and probe">
      <Loaded query={useRead(getEvidenceSettings, { params: useView().params })} height={480}>
        {(settings) => (
          <>
            <ProbeSettingsCard settings={settings} />
            <CatalogueCard settings={settings} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
