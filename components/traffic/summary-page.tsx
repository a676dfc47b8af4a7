import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { Button, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { getSummary, type Summary } from "@/lib/traffic/schemas";
import { FilterChips, type Filters, useFilters } from "./filters";

export function NoTraffic(): ReactNode {
  const { gateway, setRange, href } = useView();
  const upload = (
    <Link href={href("/sources")} className={buttonClass(gateway.lastAt ? "plain" : "primary")}>
      Upload logs
    </Link>
  );
  if (!gateway.firstAt || !gateway.lastAt) {
    return (
      <Empty title="No traffic yet" action={upload}>
        Erawatch has no records of this gateway.
      </Empty>
    );
  }
  const latest = (
    <Button look="primary" onClick={() => setRange(null)}>
      Show the latest data
    </Button>
  );
  return (
    <Empty
      title="No requests match"
      action={
        <>
          {latest}
          {upload}
        </>
      }
    >
      This gateway has records from <Time time={gateway.firstAt} /> to <Time time={gateway.lastAt} />.
    </Empty>
  );
}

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
              <NoTraffic />
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
