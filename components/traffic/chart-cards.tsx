import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useCallback, useDeferredValue, useMemo } from "react";
import type { Timeline } from "@/components/charts/prepare";
import { TimeChart, type TimeChartProps } from "@/components/charts/time-chart";
import { useView } from "@/components/gateways/gateway-context";
import { Card } from "@/components/ui/card";
import { Segmented } from "@/components/ui/form";
import { Empty, Loaded } from "@/components/ui/states";
import { iso, type Range } from "@/lib/base/time";
import type { Summary } from "@/lib/traffic/schemas";
import { BLIND_SPOTS } from "@/lib/traffic/source-kinds";
import type { RequestRole } from "@/lib/traffic/vocabulary";
import type { Filters } from "./filters";
import { NoFindings } from "./findings";
import { useSeries } from "./series";
import {
  type AdoptionMeasure,
  adoptionTimeline,
  faultTimeline,
  findingTimeline,
  type TimelineSource,
} from "./timelines";

const LEGEND_HEIGHT = 28;

interface ChartCardProps extends Pick<TimeChartProps, "title" | "shape" | "unit"> {
  hint: string;
  filters: Filters;
  height?: number;
  actions?: ReactNode;
  /** The chart is drawn again whenever this is another function. */
  prepare(source: TimelineSource): Timeline;
  /** Narrows the requests that a click opens. */
  role?: RequestRole;
  /** Drawn only once the rest of the screen is there. */
  canWait?: boolean;
  empty: ReactNode;
}

/** Dragging zooms in; a click opens that step's requests. */
function ChartCard({
  hint,
  filters,
  height = 190,
  actions,
  prepare,
  role,
  canWait,
  empty,
  ...chart
}: ChartCardProps): ReactNode {
  const { gateway, range, setRange, href } = useView();
  const router = useRouter();
  const series = useSeries(filters);
  const isDue = useDeferredValue(true, !canWait);
  const timeline = useMemo(
    () => series.data && prepare({ ...series.data, revisions: gateway.revisions }),
    [series.data, prepare, gateway.revisions],
  );

  function select(steps: Range, step: number): void {
    // The first and the last step may count only the part of them that is in the range.
    const [from, to] = [Math.max(steps.from, range.from), Math.min(steps.to, range.to)];
    if (steps.to - steps.from > step) setRange({ from, to });
    else router.push(href("/requests", { ...filters, role, from: iso(from), to: iso(to) }));
  }

  return (
    <Card title={chart.title} hint={hint} actions={actions}>
      <Loaded
        query={{ data: isDue ? timeline : undefined, error: series.error, refetch: series.refetch }}
        height={height + LEGEND_HEIGHT}
      >
        {(shown) =>
          shown.series.length > 0 ? (
            <TimeChart {...chart} timeline={shown} height={height} onSelect={(steps) => select(steps, shown.step)} />
          ) : (
            empty
          )
        }
      </Loaded>
    </Card>
  );
}

const MEASURES: Record<AdoptionMeasure, { title: string; hint: string; role?: RequestRole }> = {
  workingCalls: { title: "Calls", hint: "Working calls by protocol version", role: "working" },
  clients: { title: "Clients", hint: "Each client once, under the oldest version that it used" },
  handshakes: {
    title: "Handshakes",
    hint: "Successful handshakes and discoveries, by the version agreed",
    role: "negotiated",
  },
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
  const prepare = useCallback((source: TimelineSource) => adoptionTimeline(source, measure, unit), [measure, unit]);
  return (
    <ChartCard
      title={title}
      hint={MEASURES[measure].hint}
      filters={filters}
      shape="bars"
      unit={unit}
      height={230}
      prepare={prepare}
      role={MEASURES[measure].role}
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
  canWait?: boolean;
}

export function FaultRatesCard({ filters, summary: { coverage }, canWait }: CoveredProps): ReactNode {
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
      canWait={canWait}
      empty={empty}
    />
  );
}

export function FindingsCard({ filters, summary, canWait }: CoveredProps): ReactNode {
  return (
    <ChartCard
      title="Findings"
      hint="Connections, counted at their opening"
      filters={filters}
      shape="bars"
      unit="count"
      prepare={findingTimeline}
      canWait={canWait}
      empty={<NoFindings summary={summary} title="No findings in this range" />}
    />
  );
}
