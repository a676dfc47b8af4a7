import { type ReactNode, useState } from "react";
import { useRead, useWrite } from "@/components/api/hooks";
import { DialogButton } from "@/components/ui/dialog";
import { Field, Form, Input, Select } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import type { Input as InputOf } from "@/lib/base/contract";
import { type ClientWithIdentities, clientTitle, mergeClient, searchClients, splitClient } from "@/lib/clients/schemas";

interface RegroupProps {
  client: ClientWithIdentities;
  close(): void;
}

function MergeForm({ client, close }: RegroupProps): ReactNode {
  const write = useWrite(mergeClient);
  const [search, setSearch] = useState("");
  const others = useRead(searchClients, { query: { search: search.trim() || undefined } }).data?.clients.filter(
    ({ id }) => id !== client.id,
  );
  return (
    <Form
      write={write}
      submit="Merge"
      onSubmit={({ text }) =>
        write.mutate({ params: { clientId: client.id }, body: { into: Number(text("into")) } }, { onSuccess: close })
      }
    >
      <Input
        type="search"
        aria-label="Search clients"
        placeholder="Search by name or caller"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Field label="Merge into">
        <Select name="into" required size={7} className="h-auto! py-1">
          {others?.map((other) => (
            <option key={other.id} value={other.id} className="rounded px-1 py-0.5">
              {clientTitle(other)}
            </option>
          ))}
        </Select>
      </Field>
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
