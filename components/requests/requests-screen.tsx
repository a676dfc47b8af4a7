"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { api } from "@/components/api/hooks";
import { ClientLink } from "@/components/clients/client-link";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { useFilters, withoutNulls } from "@/components/traffic/filters";
import { NoTraffic } from "@/components/traffic/no-traffic";
import { Version } from "@/components/traffic/versions";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/clock";
import { Page } from "@/components/ui/page";
import { Empty, Loaded, Notice } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import { listRequests, type RequestRow } from "@/lib/traffic/schemas";
import { Outcome } from "./outcome";
import { RequestFilters, useRequestFilters } from "./request-filters";
import { RequestPanel } from "./request-panel";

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
  const [chosen, set] = useRequestFilters();
  const [opened, open] = useQueryState("open", { history: "push" });
  const query = { ...view.query, ...filters, ...withoutNulls(chosen) };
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
  const keptFrom = pages.data?.pages[0]?.keptFrom;
  const empty = chosen.id ? (
    <Empty
      title="No request or trace has this id"
      action={<Button onClick={() => set({ id: null })}>Clear the search</Button>}
    >
      All of this gateway's data was searched. A client receives its request's id in the x-amzn-RequestId header.
    </Empty>
  ) : (
    <NoTraffic isFiltered={Object.keys({ ...filters, ...withoutNulls(chosen) }).length > 0} />
  );

  return (
    <Page title="Requests" actions={<RangePicker />}>
      {keptFrom && (chosen.id || view.range.from < Date.parse(keptFrom)) && (
        <Notice>
          Requests before <Time time={keptFrom} /> are past retention. The other screens still count them.
        </Notice>
      )}
      <Card flush>
        <RequestFilters />
        <Loaded query={{ ...pages, data: requests }} height={480}>
          {(rows) => (
            <Table
              label="Requests"
              columns={columnsFor(open)}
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
      {opened && <RequestPanel id={opened} known={requests?.find(({ id }) => id === opened)} onOpen={open} />}
    </Page>
  );
}
