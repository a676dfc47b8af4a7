import { notifyManager, type Query, useIsFetching, useQueryClient } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useCallback, useSyncExternalStore } from "react";
import { isRefusal } from "@/lib/base/errors";

/** A question that is refused from the start is answered in its own place on the screen. */
const hasFailed = ({ state: { error, data } }: Query): boolean =>
  error !== null && (data !== undefined || !isRefusal(error) || ["unavailable", "internal"].includes(error.code));

/** Figures stay on screen while they are read again, so this says when they are not the latest. */
export function ReadStatus(): ReactNode {
  const queries = useQueryClient();
  const cache = queries.getQueryCache();
  const failure = useSyncExternalStore(
    useCallback((onChange) => cache.subscribe(notifyManager.batchCalls(onChange)), [cache]),
    () => cache.findAll({ type: "active", predicate: hasFailed })[0]?.state.error?.message,
    () => undefined,
  );
  const isLoading = useIsFetching({ predicate: ({ state }) => state.data === undefined }) > 0;
  return (
    <div className="sticky top-0 z-20">
      {isLoading && (
        <div className="absolute h-0.5 w-full bg-accent/60 starting:opacity-0 transition-opacity delay-300" />
      )}
      {failure && (
        <p
          role="alert"
          className="flex flex-wrap items-center justify-center gap-x-2 border-warn/30 border-b bg-surface px-4 py-2"
        >
          <TriangleAlert className="size-3.5 text-warn" />
          <b className="font-medium">Some of this screen is missing or out of date.</b>
          <span className="text-muted">{failure}</span>
          <button type="button" className="link" onClick={() => queries.invalidateQueries({ predicate: hasFailed })}>
            Read it again
          </button>
        </p>
      )}
    </div>
  );
}
