import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { Card } from "@/components/ui/card";
import { Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { getSummary, type Summary } from "@/lib/traffic/schemas";
import { FilterChips, type Filters, useFilters } from "./filters";
import { NoTraffic } from "./no-traffic";

/** A screen that is built on the summary of the chosen range and filters. */
export function SummaryPage({
  title,
  children,
}: {
  title: string;
  children: (summary: Summary, filters: Filters) => ReactNode;
}): ReactNode {
  const { params, query } = useView();
  const [filters] = useFilters();
  const summary = useRead(getSummary, { params, query: { ...query, ...filters } });
  return (
    <Page
      title={title}
      actions={
        <>
          <FilterChips />
          <RangePicker />
        </>
      }
    >
      <Loaded query={summary} height={480}>
        {(data) =>
          data.requests > 0 ? (
            children(data, filters)
          ) : (
            <Card>
              <NoTraffic isFiltered={Object.keys(filters).length > 0} />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
