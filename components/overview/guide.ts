import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { useSeries } from "@/components/traffic/chart-cards";
import { useFilters } from "@/components/traffic/filters";
import type { Reply } from "@/lib/base/contract";
import { MINUTE } from "@/lib/base/time";
import { getGuide } from "@/lib/changes/schemas";

/** It takes a verdict for each version, which the charts would have to wait behind. */
export function useGuideAfterCharts(): Reply<typeof getGuide> | undefined {
  const { isPending } = useSeries(useFilters()[0]);
  return useRead(getGuide, { params: useView().params }, { enabled: !isPending, refetchInterval: MINUTE }).data;
}
