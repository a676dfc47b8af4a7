import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useFilters } from "@/components/traffic/filters";
import { useSeries } from "@/components/traffic/series";
import type { Reply } from "@/lib/base/contract";
import { MINUTE } from "@/lib/base/time";
import { getGuide } from "@/lib/changes/schemas";

/** It takes a verdict for each version, which the charts would have to wait behind. */
export function useGuideAfterCharts(): UseQueryResult<Reply<typeof getGuide>> {
  const { isPending } = useSeries(useFilters()[0]);
  return useRead(getGuide, { params: useView().params }, { enabled: !isPending, refetchInterval: MINUTE });
}
