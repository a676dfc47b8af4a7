import type { ReactNode } from "react";
import { useWrite } from "@/components/api/hooks";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Select } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import type { Input as InputOf } from "@/lib/base/contract";
import { type ClientWithIdentities, clientTitle, mergeClient, splitClient } from "@/lib/clients/schemas";
import { ClientChoice } from "./client-choice";

interface RegroupProps {
  client: ClientWithIdentities;
  close(): void;
}

function MergeForm({ client, close }: RegroupProps): ReactNode {
  const write = useWrite(mergeClient);
  function merge({ text }: Entries): void {
    if (!text("into")) throw new Error("Choose the client to merge it into.");
    write.mutate({ params: { clientId: client.id }, body: { into: Number(text("into")) } }, { onSuccess: close });
  }
  return (
    <Form write={write} submit="Merge" onSubmit={merge}>
      <ClientChoice label="Merge into" name="into" except={client.id} />
    </Form>
  );
}

export function MergeClient({ client }: { client: ClientWithIdentities }): ReactNode {
  return (
    <DialogButton
      label="Merge"
      title={`Merge ${clientTitle(client)}`}
      description="Its traffic, past and future, counts as the other client's. A split undoes this."
    >
      {(close) => <MergeForm client={client} close={close} />}
    </DialogButton>
  );
}

type Part = { title: string; body: InputOf<typeof splitClient>["body"] };

function partsOf({ identities }: ClientWithIdentities, callers: string[]): Part[] {
  const merged = identities.length > 1 ? identities : [];
  const acrossCallers =
    callers.length > 1 ? identities.filter(({ name, caller }) => name !== "" && caller === null) : [];
  return [
    ...merged.map((identity) => ({
      title: `The name ${clientTitle({ ...identity, name: identity.name || "(none)" })}`,
      body: identity,
    })),
    ...acrossCallers.flatMap(({ name }) => [
      { title: `Each caller of ${name}`, body: { name, eachCaller: true } },
      ...callers.map((caller) => ({ title: `${name} as called by ${caller}`, body: { name, caller } })),
    ]),
  ];
}

function SplitForm({ client, parts, close }: RegroupProps & { parts: Part[] }): ReactNode {
  const write = useWrite(splitClient);
  if (parts.length === 0)
    return <Notice>It has one name and at most one caller in this range, so there is nothing to split off.</Notice>;
  return (
    <Form
      write={write}
      submit="Split"
      onSubmit={({ text }) =>
        write.mutate({ params: { clientId: client.id }, body: JSON.parse(text("part")) }, { onSuccess: close })
      }
    >
      <Field label="Make a client of its own">
        <Select name="part">
          {parts.map(({ title, body }) => (
            <option key={title} value={JSON.stringify(body)}>
              {title}
            </option>
          ))}
        </Select>
      </Field>
    </Form>
  );
}

export function SplitClient({ client, callers }: { client: ClientWithIdentities; callers: string[] }): ReactNode {
  return (
    <DialogButton
      label="Split"
      title={`Split ${clientTitle(client)}`}
      description="For applications that share a name. History is split too, and a merge undoes this."
    >
      {(close) => <SplitForm client={client} parts={partsOf(client, callers)} close={close} />}
    </DialogButton>
  );
}
