"use client";

import { parseAsInteger, parseAsString, useQueryState, useQueryStates } from "nuqs";
import { type ReactNode, useDeferredValue } from "react";
import { useRead } from "@/components/api/hooks";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card, Fact, Facts } from "@/components/ui/card";
import { Chip } from "@/components/ui/chip";
import { Time, useClock } from "@/components/ui/clock";
import { Overlay } from "@/components/ui/dialog";
import { Input, Options, Select } from "@/components/ui/form";
import { Page } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Copyable, Mono } from "@/components/ui/text";
import { listAudit } from "@/lib/audit/schemas";
import type { Reply } from "@/lib/base/contract";
import { DAY, iso } from "@/lib/base/time";
import { ChainCard } from "./chain-card";
import { ExportButton } from "./export-button";

type Entry = Reply<typeof listAudit>["entries"][number];

const PAGE_SIZE = 200;
const ALARMING = /\.(override|alarm|fail\w*)$/;

const ACTIONS = {
  "": "All actions",
  change: "Changes",
  "change.approve": "Approvals",
  "change.override": "Overrides",
  evidence: "Evidence",
  gateway: "Gateways",
  client: "Clients",
  upload: "Uploads",
  alert: "Alerts",
  user: "People",
  token: "Tokens",
};

const text = parseAsString.withDefault("");
const FILTERS = {
  action: text,
  actor: text,
  search: text,
  subject: text,
  since: text,
  until: text,
  before: parseAsInteger,
};

const gistOf = ({ detail }: Entry): string =>
  Object.entries(detail)
    .flatMap(([name, value]) => {
      const parts = [value].flat();
      return parts.length > 0 && parts.every((part) => part !== null && typeof part !== "object")
        ? `${name}: ${parts.join(" ")}`
        : [];
    })
    .join(" · ");

function EntryPanel({ entry, onClose }: { entry: Entry; onClose(): unknown }): ReactNode {
  return (
    <Overlay
      place="side"
      title={`Entry ${entry.sequence}`}
      description={`${entry.action} on ${entry.subject}`}
      onClose={onClose}
    >
      <Facts>
        <Fact name="When">
          <Time time={entry.at} to="second" />
        </Fact>
        <Fact name="Who">
          {entry.actorName} <Mono>{entry.actorId}</Mono>
        </Fact>
        <Fact name="Hash">
          <Copyable text={entry.hash} />
        </Fact>
        <Fact name="Previous">
          <Copyable text={entry.previousHash} />
        </Fact>
      </Facts>
      <CodeBlock text={JSON.stringify(entry.detail, null, 2)} />
    </Overlay>
  );
}

function EntriesCard(): ReactNode {
  const clock = useClock();
  const [filters, setFilters] = useQueryStates(FILTERS);
  const [opened, open] = useQueryState("entry", parseAsInteger.withOptions({ history: "push" }));
  const { since, until, before, ...words } = useDeferredValue(filters);
  const startOf = (day: string, days: number): string | undefined => {
    const start = clock.parse(`${day}T00:00`);
    return start > 0 ? iso(start + days * DAY) : undefined;
  };
  const given = Object.fromEntries(Object.entries(words).filter(([, value]) => value.trim()));
  const query = useRead(listAudit, {
    query: { ...given, from: startOf(since, 0), to: startOf(until, 1), before: before ?? undefined, limit: PAGE_SIZE },
  });
  const set = (changes: Partial<typeof filters>): unknown => setFilters({ before: null, ...changes });
  const entries = query.data?.entries ?? [];
  const entry = entries.find(({ sequence }) => sequence === opened);

  const columns: Column<Entry>[] = [
    {
      title: "Entry",
      cell: ({ sequence }) => (
        <button type="button" className="link h-6 min-w-6 text-left" onClick={() => open(sequence)}>
          {sequence}
        </button>
      ),
    },
    { title: "Time", cell: ({ at }) => <Time time={at} to="second" /> },
    { title: "Who", className: "max-w-44 truncate", cell: ({ actorName }) => actorName },
    { title: "Action", cell: ({ action }) => <Badge tone={ALARMING.test(action) ? "bad" : "neutral"}>{action}</Badge> },
    {
      title: "Subject",
      cell: ({ subject }) => (
        <button
          type="button"
          title="Show only this subject"
          className="quiet-link block h-6 max-w-56 truncate"
          onClick={() => set({ subject })}
        >
          {subject}
        </button>
      ),
    },
    { title: "Detail", className: "w-full max-w-0 min-w-48 truncate text-muted", cell: gistOf },
  ];
  const input = (
    name: "actor" | "search" | "since" | "until",
    label: string,
    type: string,
    className: string,
  ): ReactNode => (
    <Input
      type={type}
      aria-label={label}
      title={label}
      placeholder={label}
      className={className}
      value={filters[name]}
      onChange={({ target }) => set({ [name]: target.value })}
    />
  );
  return (
    <Card flush>
      <div className="flex flex-wrap items-center gap-2 px-4 py-3">
        <Select aria-label="Action" value={filters.action} onChange={({ target }) => set({ action: target.value })}>
          <Options titles={ACTIONS} />
        </Select>
        {input("actor", "Who", "search", "w-36")}
        {input("since", "First day", "date", "")}
        <span className="text-muted">to</span>
        {input("until", "Last day", "date", "")}
        {filters.subject && (
          <Chip name="subject" onRemove={() => set({ subject: "" })}>
            {filters.subject}
          </Chip>
        )}
        {input("search", "Search the details", "search", "ml-auto w-full sm:w-60")}
      </div>
      <Loaded query={query} height={400}>
        {() => (
          <Table
            label="Audit log"
            columns={columns}
            rows={entries}
            keyOf={({ sequence }) => sequence}
            empty={
              <Empty title="No entry matches" action={<Button onClick={() => setFilters(null)}>Show all</Button>} />
            }
          />
        )}
      </Loaded>
      {(before || entries.length === PAGE_SIZE) && (
        <div className="flex justify-end gap-2 border-t px-4 py-2">
          <Button disabled={!before} onClick={() => set({})}>
            Newest
          </Button>
          <Button disabled={entries.length < PAGE_SIZE} onClick={() => set({ before: entries.at(-1)?.sequence })}>
            Older entries
          </Button>
        </div>
      )}
      {entry && <EntryPanel entry={entry} onClose={() => open(null)} />}
    </Card>
  );
}

export function AuditScreen(): ReactNode {
  return (
    <Page
      title="Audit"
      subtitle="Every write, on all gateways. A bundle holds this gateway's part."
      actions={<ExportButton />}
    >
      <ChainCard />
      <EntriesCard />
    </Page>
  );
}
