import { parseAsInteger, parseAsString, parseAsStringLiteral, type UseQueryStatesReturn, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { causeInWords } from "@/components/errors/auth-causes";
import { FAULT_LOOKS } from "@/components/traffic/faults";
import { FilterChips } from "@/components/traffic/filters";
import { Chip } from "@/components/ui/chip";
import { Input, Options, Select } from "@/components/ui/form";
import { unique } from "@/lib/base/collections";
import { LEGACY_ERA, PUBLISHED_VERSIONS, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import { FAULT_FILTERS } from "@/lib/traffic/schemas";
import { FAULTS, ROLES } from "@/lib/traffic/vocabulary";

const PARSERS = {
  id: parseAsString,
  version: parseAsString,
  role: parseAsStringLiteral(ROLES),
  fault: parseAsStringLiteral(FAULT_FILTERS),
  cause: parseAsString,
  issuer: parseAsString,
  connection: parseAsInteger,
};

const OUTCOMES = {
  "": "Any outcome",
  working: "Working calls",
  negotiated: "Handshakes and discoveries",
  blocking: "Any refusal of version or headers",
  ...Object.fromEntries(FAULTS.map((fault) => [fault, FAULT_LOOKS[fault].short])),
};

/** Those in the URL that only a list of requests has. */
export const useRequestFilters = (): UseQueryStatesReturn<typeof PARSERS> =>
  useQueryStates(PARSERS, { history: "push" });

function Narrowing(): ReactNode {
  const [{ version, role, fault, cause, issuer, connection }, set] = useRequestFilters();
  const versions = unique([
    ...PUBLISHED_VERSIONS.toReversed(),
    LEGACY_ERA,
    UNKNOWN_VERSION,
    version ?? UNKNOWN_VERSION,
  ]);
  return (
    <>
      <Select
        aria-label="Version"
        value={version ?? ""}
        onChange={({ target }) => set({ version: target.value || null })}
      >
        <option value="">Any version</option>
        {versions.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </Select>
      <Select
        aria-label="Outcome"
        value={fault ?? role ?? ""}
        onChange={({ target: { value } }) =>
          set({ role: PARSERS.role.parse(value), fault: PARSERS.fault.parse(value), cause: null, issuer: null })
        }
      >
        <Options titles={OUTCOMES} />
      </Select>
      <FilterChips />
      {cause !== null && (
        <Chip name="cause" onRemove={() => set({ cause: null })}>
          {causeInWords(cause)}
        </Chip>
      )}
      {issuer !== null && (
        <Chip name="issuer" onRemove={() => set({ issuer: null })}>
          {issuer}
        </Chip>
      )}
      {connection !== null && (
        <Chip name="connection" onRemove={() => set({ connection: null })}>
          this one
        </Chip>
      )}
    </>
  );
}

export function RequestFilters(): ReactNode {
  const [{ id }, set] = useRequestFilters();
  return (
    <div className="flex flex-wrap items-center gap-2 px-4 py-3">
      <form className="w-80 max-w-full" action={(data) => void set({ id: String(data.get("id")).trim() || null })}>
        <Input
          key={id}
          name="id"
          type="search"
          aria-label="Request id or trace id"
          placeholder="Request id or trace id, then Enter"
          defaultValue={id ?? ""}
          className="w-full"
        />
      </form>
      {!id && <Narrowing />}
    </div>
  );
}
