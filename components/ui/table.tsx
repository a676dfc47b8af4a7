"use client";

import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "@/lib/base/format";
import { Button } from "./button";

export interface Column<Row> {
  title: string;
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

interface Sorting {
  title: string;
  descending: boolean;
}

function sorted<Row>(
  rows: readonly Row[],
  sortBy: Column<Row>["sortBy"],
  descending: boolean | undefined,
): readonly Row[] {
  if (!sortBy) return rows;
  return rows.toSorted((a, b) => {
    const [first, second] = descending ? [sortBy(b), sortBy(a)] : [sortBy(a), sortBy(b)];
    return typeof first === "number"
      ? first - Number(second)
      : first.localeCompare(String(second), "en", { numeric: true });
  });
}

export function Table<Row>({ label, columns, rows, keyOf, empty, pageSize = 50 }: TableProps<Row>): ReactNode {
  const [sorting, setSorting] = useState<Sorting>();
  const [pages, setPages] = useState(1);
  if (rows.length === 0) return <div className="border-t">{empty}</div>;

  const shown = sorted(rows, columns.find(({ title }) => title === sorting?.title)?.sortBy, sorting?.descending).slice(
    0,
    pages * pageSize,
  );
  const Arrow = sorting?.descending ? ArrowDown : ArrowUp;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a table that scrolls must be reachable by keyboard */}
      <div tabIndex={0} className="-outline-offset-2! relative overflow-x-auto">
        <table aria-label={label} className="w-full border-collapse">
          <thead>
            <tr className="border-t bg-page/60 text-muted text-xs">
              {columns.map(({ title, sortBy, numeric = false }) => (
                <th
                  key={title}
                  scope="col"
                  aria-sort={sorting?.title === title ? (sorting.descending ? "descending" : "ascending") : undefined}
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
                        setSorting({ title, descending: sorting?.title === title ? !sorting.descending : numeric })
                      }
                    >
                      {title}
                      {sorting?.title === title && <Arrow className="size-3" />}
                    </button>
                  ) : (
                    title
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
      {shown.length < rows.length && (
        <div className="flex items-center justify-between border-t px-4 py-1.5 text-muted">
          {formatCount(shown.length)} of {formatCount(rows.length)}
          <Button look="ghost" onClick={() => setPages(pages * 3)}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
