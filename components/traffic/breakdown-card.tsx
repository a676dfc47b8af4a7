import { parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { Card } from "@/components/ui/card";
import { Select } from "@/components/ui/form";
import { FigureLink } from "@/components/ui/link";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { unique } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { SUGGESTED_LABELS } from "@/lib/clients/schemas";
import { BREAKDOWNS, type BreakdownRow, getBreakdown, type Summary } from "@/lib/traffic/schemas";
import { FAULTS, OTHERS } from "@/lib/traffic/vocabulary";
import { faultColumn } from "./faults";
import { useFilters } from "./filters";
import { FindingBadges, findingsAreVisible, severityOf } from "./findings";
import { UsageMix } from "./versions";

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** The figures by client, build, method, tool or label. A row's name narrows the whole screen to it. */
export function BreakdownCard({ summary, focus }: { summary: Summary; focus: "adoption" | "faults" }): ReactNode {
  const { params, query, href } = useView();
  const [filters, setFilters] = useFilters();
  const [chosen, choose] = useQueryState("by", parseAsString);

  // Figures are kept by build, by method or by tool, never by two of them.
  const taken = (["build", "method", "tool"] as const).find((name) => filters[name] !== undefined);
  const dimensions = BREAKDOWNS.filter((name) => name !== "label" && (name === "client" || !taken || name === taken));
  // Nor can two labels be asked for at once.
  const labels = filters.label
    ? filters.label.split("=", 1)
    : unique([...SUGGESTED_LABELS, ...summary.clients.flatMap((client) => Object.keys(client.labels))]);
  const options = [...dimensions, ...labels.map((name) => `label:${name}`)];
  const option = options.find((each) => each === chosen) ?? "client";
  const [by, labelName] = option.split(":") as [(typeof BREAKDOWNS)[number], string?];
  const breakdown = useRead(getBreakdown, {
    params,
    query: { ...query, ...filters, by, labelName, rank: focus === "faults" ? "faults" : "requests" },
  });

  // No filter selects the requests of names that were folded into one row.
  const requestsOf = ({ filter }: BreakdownRow, fault?: string): string | undefined =>
    filter && !Object.values(filter).includes(OTHERS) ? href("/requests", { ...filters, ...filter, fault }) : undefined;
  const columns: Column<BreakdownRow>[] = [
    {
      title: capitalised(labelName ?? by),
      sortBy: ({ title }) => title,
      cell: ({ title, filter }) =>
        filter ? (
          <button
            type="button"
            title="Show only this"
            className="quiet-link block max-w-72 truncate py-0.5 font-medium"
            onClick={() => setFilters(filter)}
          >
            {title}
          </button>
        ) : (
          title
        ),
    },
    {
      title: "Requests",
      numeric: true,
      sortBy: ({ requests }) => requests,
      cell: (row) => <FigureLink href={requestsOf(row)}>{formatCount(row.requests)}</FigureLink>,
    },
    ...(focus === "faults"
      ? FAULTS.map((fault) => faultColumn<BreakdownRow>(fault, (row) => requestsOf(row, fault)))
      : [{ title: "Versions", cell: (row: BreakdownRow) => <UsageMix {...row} /> }]),
  ];
  if (by !== "method" && by !== "tool")
    columns.push({
      title: "Findings",
      sortBy: (row) => -severityOf(row),
      cell: ({ findings }) => <FindingBadges findings={findings} areVisible={findingsAreVisible(summary)} />,
    });

  const select = (
    <Select aria-label="Break down by" value={option} onChange={({ target }) => choose(target.value)}>
      {options.map((each) => (
        <option key={each} value={each}>
          By {each.replace("label:", "")}
        </option>
      ))}
    </Select>
  );
  return (
    <Card title="Breakdown" hint="Choose a row to see only its traffic on this screen" actions={select} flush>
      <Loaded query={breakdown} height={320}>
        {({ rows }) => (
          <Table
            label="Breakdown"
            columns={columns}
            rows={rows}
            keyOf={({ filter }) => JSON.stringify(filter)}
            pageSize={focus === "faults" ? 15 : 8}
            empty={<Empty title={`No request shows a ${by}`} />}
          />
        )}
      </Loaded>
    </Card>
  );
}
