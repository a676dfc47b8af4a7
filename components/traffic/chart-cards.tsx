import type { UseQueryResult } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ComponentProps, ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import type { Timeline } from "@/components/charts/prepare";
import { TimeChart } from "@/components/charts/time-chart";
import { useView } from "@/components/gateways/gateway-context";
import { Card } from "@/components/ui/card";
import { Segmented } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import type { Reply } from "@/lib/base/contract";
import { iso, type Range } from "@/lib/base/time";
import { getSeries, type Summary } from "@/lib/traffic/schemas";
import { BLIND_SPOTS } from "@/lib/traffic/source-kinds";
import type { Filters } from "./filters";
import { NoFindings } from "./findings";
import {
  type AdoptionMeasure,
  adoptionTimeline,
  faultTimeline,
  findingTimeline,
  type TimelineSource,
} from "./timelines";

const LEGEND_HEIGHT = 28;

/** A screen calls it early too, so that its charts' data loads beside its summary and not after it. */
export function useSeries(filters: Filters): UseQueryResult<Reply<typeof getSeries>> {
  const { params, query } = useView();
  return useRead(getSeries, { params, query: { ...query, ...filters } });
}

interface ChartCardProps extends Pick<ComponentProps<typeof TimeChart>, "title" | "shape" | "unit"> {
  hint: string;
  filters: Filters;
  height?: number;
  actions?: ReactNode;
  prepare(source: TimelineSource): Timeline;
  empty: ReactNode;
}

/** Dragging zooms in; a click opens that step's requests. */
function ChartCard({ hint, filters, height = 190, actions, prepare, empty, ...chart }: ChartCardProps): ReactNode {
  const { gateway, setRange, href } = useView();
  const router = useRouter();
  const series = useSeries(filters);
  return (
    <Card title={chart.title} hint={hint} actions={actions}>
      <Loaded query={series} height={height + LEGEND_HEIGHT}>
        {(data) => {
          const timeline = prepare({ ...data, revisions: gateway.revisions });
          const select = ({ from, to }: Range): void =>
            to - from > timeline.step
              ? setRange({ from, to })
              : router.push(href("/requests", { ...filters, from: iso(from), to: iso(to) }));
          return timeline.series.length > 0 ? (
            <TimeChart {...chart} timeline={timeline} height={height} onSelect={select} />
          ) : (
            empty
          );
        }}
      </Loaded>
    </Card>
  );
}

const MEASURES: Record<AdoptionMeasure, { title: string; hint: string }> = {
  workingCalls: { title: "Calls", hint: "Working calls by protocol version" },
  clients: { title: "Clients", hint: "Each client once, under the oldest version that it used" },
  handshakes: { title: "Handshakes", hint: "Successful handshakes and discoveries, by the version agreed" },
};

export function AdoptionCard({
  title,
  filters,
  measures,
}: {
  title: string;
  filters: Filters;
  measures: [AdoptionMeasure, AdoptionMeasure];
}): ReactNode {
  const [{ measure, unit }, set] = useQueryStates({
    measure: parseAsStringLiteral(measures).withDefault(measures[0]),
    unit: parseAsStringLiteral(["share", "count"] as const).withDefault(filters.client ? "count" : "share"),
  });
  return (
    <ChartCard
      title={title}
      hint={MEASURES[measure].hint}
      filters={filters}
      shape="bars"
      unit={unit}
      height={230}
      prepare={(source) => adoptionTimeline(source, measure, unit)}
      empty={
        <Empty title={`No ${MEASURES[measure].title.toLowerCase()} in this range`}>
          Nothing that the sources show did any work.
        </Empty>
      }
      actions={
        <>
          <Segmented
            label="Count by"
            value={measure}
            options={measures.map((each) => [each, MEASURES[each].title])}
            onChange={(measure) => set({ measure })}
          />
          <Segmented
            label="Show as"
            value={unit}
            options={[
              ["share", "Share"],
              ["count", "Count"],
            ]}
            onChange={(unit) => set({ unit })}
          />
        </>
      }
    />
  );
}

interface CoveredProps {
  filters: Filters;
  summary: Summary;
}

export function FaultRatesCard({ filters, summary: { coverage } }: CoveredProps): ReactNode {
  const empty =
    coverage.outcome > 0 ? (
      <Empty title="No refusals in this range" />
    ) : (
      <Empty title="Error codes are not visible">{BLIND_SPOTS.outcome.remedy}</Empty>
    );
  const hint =
    coverage.outcome > 0 ? "Share of requests" : "Share of requests. -32020, -32021 and -32022 are not visible";
  return (
    <ChartCard
      title="Error rates"
      hint={hint}
      filters={filters}
      shape="lines"
      unit="share"
      prepare={faultTimeline}
      empty={empty}
    />
  );
}

export function FindingsCard({ filters, summary }: CoveredProps): ReactNode {
  return (
    <ChartCard
      title="Findings"
      hint="Connections, counted at their opening"
      filters={filters}
      shape="bars"
      unit="count"
      prepare={findingTimeline}
      empty={<NoFindings summary={summary} title="No findings in this range" />}
    />
  );
}
