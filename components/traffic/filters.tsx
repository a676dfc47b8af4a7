import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { Chip } from "@/components/ui/chip";
import { clientTitle, getClient } from "@/lib/clients/schemas";
import type { BreakdownRow } from "@/lib/traffic/schemas";

export type Filters = NonNullable<BreakdownRow["filter"]>;

const PARSERS = {
  client: parseAsInteger,
  label: parseAsString,
  build: parseAsString,
  method: parseAsString,
  tool: parseAsString,
};

export const withoutNulls = <Given extends object>(
  given: Given,
): { [Name in keyof Given]?: NonNullable<Given[Name]> } =>
  Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) as never;

/** The filters in the URL. */
export function useFilters(): [Filters, (changes: { [Name in keyof Filters]?: Filters[Name] | null }) => unknown] {
  const [given, set] = useQueryStates(PARSERS, { history: "push" });
  return [withoutNulls(given), set];
}

function ClientTitle({ clientId }: { clientId: number }): ReactNode {
  const { data } = useRead(getClient, { params: { clientId } });
  return data ? clientTitle(data) : "…";
}

export function FilterChips(): ReactNode {
  const [filters, set] = useFilters();
  return Object.entries(filters).map(([name, value]) => (
    <Chip key={name} name={name} onRemove={() => set({ [name]: null })}>
      {typeof value === "number" ? <ClientTitle clientId={value} /> : value}
    </Chip>
  ));
}
