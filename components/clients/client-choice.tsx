import { type ReactNode, useState } from "react";
import { useRead } from "@/components/api/hooks";
import { Field, Select } from "@/components/ui/form";
import { SearchBox } from "@/components/ui/search-box";
import { clientTitle, searchClients } from "@/lib/clients/schemas";

interface ClientChoiceProps {
  label: string;
  name: string;
  /** The title of choosing none, which is then the default. */
  none?: string;
  except?: number;
}

/** Submits a client's id. It has a search, since the list holds only the first matches. */
export function ClientChoice({ label, name, none, except }: ClientChoiceProps): ReactNode {
  const [search, setSearch] = useState("");
  const clients = useRead(searchClients, { query: { search: search.trim() || undefined } }).data?.clients ?? [];
  return (
    <div className="flex flex-col gap-1.5">
      <Field label={label}>
        <Select name={name} defaultValue="" size={6} className="h-auto! py-1 *:rounded *:px-1 *:py-0.5">
          <option value="" hidden={!none}>
            {none}
          </option>
          {clients
            .filter(({ id }) => id !== except)
            .map((client) => (
              <option key={client.id} value={client.id}>
                {clientTitle(client)}
              </option>
            ))}
        </Select>
      </Field>
      <SearchBox
        label="Search clients"
        placeholder="Search by name or caller"
        className="w-full"
        value={search}
        onChange={setSearch}
      />
    </div>
  );
}
