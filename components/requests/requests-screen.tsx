"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { api } from "@/components/api/hooks";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { FAULT_LOOKS } from "@/components/traffic/faults";
import { FilterChips, useFilters } from "@/components/traffic/filters";
import { NoTraffic } from "@/components/traffic/no-traffic";
import { Version } from "@/components/traffic/versions";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Chip } from "@/components/ui/chip";
import { Time } from "@/components/ui/clock";
import { Input, Select } from "@/components/ui/form";
import { Page } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import { unique } from "@/lib/base/collections";
import { LEGACY_ERA, PUBLISHED_VERSIONS, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import { listRequests, type RequestRow } from "@/lib/traffic/schemas";
import { FAULTS, type Fault, ROLES } from "@/lib/traffic/vocabulary";
import { Outcome } from "./outcome";
import { RequestPanel } from "./request-panel";

const PARSERS = {
  id: parseAsString,
  version: parseAsString,
  role: parseAsStringLiteral(ROLES),
  fault: parseAsStringLiteral(FAULTS),
  connection: parseAsInteger,
  open: parseAsString,
};

const columnsFor = (open: (id: string) => unknown): Column<RequestRow>[] => [
  {
    title: "Time",
    cell: ({ id, time }) => (
      <button type="button" className="link whitespace-nowrap py-0.5" onClick={() => open(id)}>
        <Time time={time} to="millisecond" />
      </button>
    ),
  },
  { title: "Client", cell: ({ client }) => <ClientLink client={client} /> },
  { title: "Build", className: "max-w-28 truncate", cell: ({ build }) => build },
  {
    title: "Method",
    className: "max-w-80 truncate",
    cell: ({ method, tool }) => (
      <Mono>
        {method} <Muted>{tool}</Muted>
      </Mono>
    ),
  },
  { title: "Version", cell: ({ version }) => <Version version={version} /> },
  { title: "Basis", cell: ({ basis }) => <Muted>{basis}</Muted> },
  { title: "Outcome", cell: (request) => <Outcome request={request} /> },
  { title: "Duration", numeric: true, cell: ({ durationMs }) => durationMs !== null && `${durationMs} ms` },
];

export function RequestsScreen(): ReactNode {
  const view = useView();
  const [filters] = useFilters();
  const [{ open, ...chosen }, set] = useQueryStates(PARSERS, { history: "push" });
  const query = {
    ...view.query,
    ...filters,
    ...Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== null)),
  };
  const pages = useInfiniteQuery({
    queryKey: [listRequests.path, "pages", view.params, query],
    queryFn: ({ pageParam: cursor, signal }) =>
      api(listRequests, { params: view.params, query: { ...query, cursor } }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
    // Rows that move under the pointer are no help.
    refetchInterval: false,
  });
  const requests = pages.data?.pages.flatMap((page) => page.requests);
  const versions = unique([
    ...PUBLISHED_VERSIONS.toReversed(),
    LEGACY_ERA,
    UNKNOWN_VERSION,
    chosen.version ?? UNKNOWN_VERSION,
  ]);
  const empty = chosen.id ? (
    <Empty
      title="No request or trace has this id"
      action={<Button onClick={() => set({ id: null })}>Clear the search</Button>}
    >
      All of this gateway's data was searched. A client receives its request's id in the x-amzn-RequestId header.
    </Empty>
  ) : (
    <NoTraffic />
  );

  return (
    <Page title="Requests" actions={<RangePicker />}>
      <Card flush>
        <div className="flex flex-wrap items-center gap-2 px-4 py-3">
          <form action={(data) => void set({ id: String(data.get("id")).trim() || null })}>
            <Input
              key={chosen.id}
              name="id"
              type="search"
              aria-label="Request id or trace id"
              placeholder="Request id or trace id, then Enter"
              defaultValue={chosen.id ?? ""}
              className="w-80 max-w-full"
            />
          </form>
          {!chosen.id && (
            <>
              <Select
                aria-label="Version"
                value={chosen.version ?? ""}
                onChange={({ target }) => set({ version: target.value || null })}
              >
                <option value="">Any version</option>
                {versions.map((version) => (
                  <option key={version}>{version}</option>
                ))}
              </Select>
              <Select
                aria-label="Outcome"
                value={chosen.fault ?? chosen.role ?? ""}
                onChange={({ target: { value } }) =>
                  set({
                    role: ROLES.find((role) => role === value) ?? null,
                    fault: FAULTS.includes(value as Fault) ? (value as Fault) : null,
                  })
                }
              >
                <option value="">Any outcome</option>
                <option value="working">Working calls</option>
                <option value="negotiated">Handshakes and discoveries</option>
                {FAULTS.map((fault) => (
                  <option key={fault} value={fault}>
                    {FAULT_LOOKS[fault].short}
                  </option>
                ))}
              </Select>
              <FilterChips />
              {chosen.connection && (
                <Chip name="connection" onRemove={() => set({ connection: null })}>
                  one
                </Chip>
              )}
            </>
          )}
        </div>
        <Loaded query={{ ...pages, data: requests }} height={480}>
          {(rows) => (
            <Table
              label="Requests"
              columns={columnsFor((id) => set({ open: id }))}
              rows={rows}
              keyOf={({ id, time }) => id + time}
              pageSize={rows.length}
              empty={empty}
            />
          )}
        </Loaded>
        {pages.hasNextPage && (
          <div className="flex justify-center border-t py-1.5">
            <Button look="ghost" disabled={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
              Show older requests
            </Button>
          </div>
        )}
      </Card>
      {open && (
        <RequestPanel id={open} known={requests?.find(({ id }) => id === open)} onOpen={(id) => set({ open: id })} />
      )}
    </Page>
  );
}
