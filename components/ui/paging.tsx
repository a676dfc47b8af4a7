import { type ReactNode, useState } from "react";
import { formatCount } from "@/lib/base/format";
import { Button } from "./button";

export interface Paging {
  limit: number;
  setLimit(limit: number): void;
}

/** How many rows of a long list are drawn. */
export function usePaging(pageSize: number): Paging {
  const [pages, setPages] = useState(1);
  return { limit: pages * pageSize, setLimit: (limit) => setPages(limit / pageSize) };
}

export function ShowMore({ shown, total, paging }: { shown: number; total: number; paging: Paging }): ReactNode {
  if (shown >= total) return null;
  return (
    <span className="flex items-center gap-2 text-muted text-xs">
      {formatCount(shown)} of {formatCount(total)}
      <Button look="ghost" className="h-7!" onClick={() => paging.setLimit(paging.limit * 3)}>
        Show more
      </Button>
    </span>
  );
}
