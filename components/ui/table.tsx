"use client";

import clsx from "clsx";
import { ArrowDown, ArrowUp, Download } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { compareNames } from "@/lib/base/names";
import { Button } from "./button";
import { ShowMore, usePaging } from "./paging";
import { saveCsv } from "./save";
import { cellsOf } from "./table-text";

export interface Column<Row> {
  title: string;
  /** Shown in place of the title. */
  heading?: ReactNode;
  cell(row: Row): ReactNode;
  /** Makes the column sortable. */
  sortBy?(row: Row): number | string;
  numeric?: boolean;
  className?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  empty: ReactNode;
  pageSize?: number;
}

function sorted<Row>(rows: readonly Row[], sortBy: Column<Row>["sortBy"], descending: boolean): readonly Row[] {
  if (!sortBy) return rows;
  return rows.toSorted((a, b) => {
    const [first, second] = descending ? [sortBy(b), sortBy(a)] : [sortBy(a), sortBy(b)];
    return typeof first === "number" ? first - Number(second) : compareNames(first, String(second));
  });
}

export function Table<Row>({ label, columns, rows, keyOf, empty, pageSize = 50 }: TableProps<Row>): ReactNode {
  // In the URL, so that Back finds the table as it was left. It is a sign and a column's title.
  const [order, setOrder] = useQueryState(`sort-${label.toLowerCase().replaceAll(" ", "-")}`);
  const descending = order?.startsWith("-") ?? false;
  const sortedBy = columns.find(({ title }) => title === order?.slice(1));
  const paging = usePaging(pageSize);
  const table = useRef<HTMLTableElement>(null);
  if (rows.length === 0) return <div className="border-t">{empty}</div>;

  const shown = sorted(rows, sortedBy?.sortBy, descending).slice(0, paging.limit);

  async function download(): Promise<void> {
    const { csvFile } = await import("@/lib/base/csv-output");
    flushSync(() => paging.setLimit(Number.POSITIVE_INFINITY));
    const cells = table.current ? cellsOf(table.current, columns) : [];
    paging.setLimit(paging.limit);
    const withoutActions = <Cell,>(row: Cell[]): Cell[] => row.filter((_, at) => columns[at]?.title !== "Actions");
    saveCsv(label.toLowerCase(), csvFile(withoutActions(columns.map(({ title }) => title)), cells.map(withoutActions)));
  }

  const Arrow = descending ? ArrowDown : ArrowUp;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a table that scrolls must be reachable by keyboard */}
      <div tabIndex={0} className="-outline-offset-2! relative overflow-x-auto">
        <table ref={table} aria-label={label} className="w-full border-collapse">
          <thead>
            <tr className="border-t bg-page/60 text-muted text-xs">
              {columns.map(({ title, heading = title, sortBy, numeric = false }) => (
                <th
                  key={title}
                  scope="col"
                  aria-sort={sortedBy?.title === title ? (descending ? "descending" : "ascending") : undefined}
                  className={clsx(
                    "h-8 whitespace-nowrap px-2.5 font-medium first:pl-4 last:pr-4",
                    numeric ? "text-right" : "text-left",
                  )}
                >
                  {sortBy ? (
                    <button
                      type="button"
                      className="inline-flex h-6 items-center gap-1 hover:text-ink"
                      onClick={() =>
                        setOrder(((sortedBy?.title === title ? !descending : numeric) ? "-" : "+") + title)
                      }
                    >
                      {heading}
                      {sortedBy?.title === title && <Arrow className="size-3" />}
                    </button>
                  ) : (
                    heading
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr key={keyOf(row)} className="border-t hover:bg-page/70">
                {columns.map(({ title, cell, numeric, className }) => (
                  <td
                    key={title}
                    className={clsx(
                      "h-10 px-2.5 py-1.5 first:pl-4 last:pr-4",
                      numeric && "whitespace-nowrap text-right",
                      className,
                    )}
                  >
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="flex items-center gap-2 border-t py-0.5 pr-2 pl-4 text-muted text-xs">
        <ShowMore shown={shown.length} total={rows.length} paging={paging} />
        <Button look="ghost" className="ml-auto h-7!" aria-label={`Download as CSV: ${label}`} onClick={download}>
          <Download /> CSV
        </Button>
      </div>
    </>
  );
}
