import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import type { Reply } from "@/lib/base/contract";
import { getSeries } from "@/lib/traffic/schemas";
import type { Filters } from "./filters";

/** A screen calls it early too, so that its charts' data loads beside its summary and not after it. */
export function useSeries(filters: Filters): UseQueryResult<Reply<typeof getSeries>> {
  const { params, query } = useView();
  return useRead(getSeries, { params, query: { ...query, ...filters } });
}
