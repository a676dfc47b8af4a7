import { memo, type NamedExoticComponent, type ReactNode, useId } from "react";
import {
  Bar,
  type BarShapeProps,
  CartesianGrid,
  Line,
  ReferenceArea,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import { useClock } from "@/components/ui/clock";
import { Swatch } from "@/components/ui/swatch";
import {
  clockFor,
  markersByStep,
  type Series,
  type Step,
  standsAlone,
  stepLabel,
  stretchesWithoutData,
  type Timeline,
  tickLabel,
  ticksOf,
} from "./prepare";

export interface PlotProps {
  timeline: Timeline;
  shape: "bars" | "lines";
  unit: "count" | "share";
  /** The keys of the series that are left out. */
  hidden: string[];
}

const AXIS = { tickLine: false, axisLine: false, interval: 0 };
const FORMATS = {
  count: new Intl.NumberFormat("en-US", { notation: "compact" }),
  share: new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 2 }),
};

function Readings({ at, timeline, series }: { at: Step | undefined; timeline: Timeline; series: Series[] }): ReactNode {
  const clock = clockFor(timeline.step, useClock());
  if (!at) return null;
  return (
    <div className="min-w-44 rounded-md border bg-surface p-2.5 text-xs shadow-lg">
      <p className="mb-1 font-medium">{stepLabel(at.start, timeline.step, Date.now(), clock)}</p>
      {!at.readings && <p className="text-muted">No data</p>}
      {at.readings?.size === 0 && <p className="text-muted">None</p>}
      {series.map((each) => {
        const reading = at.readings?.get(each.key);
        return (
          reading && (
            <p key={each.key} className="flex items-center gap-1.5 leading-5">
              <Swatch paint={each} />
              <span className="mr-auto pr-4 text-muted">{each.title}</span>
              {reading.text}
            </p>
          )
        );
      })}
    </div>
  );
}

/** Ticks and bars are plain elements: the library's own measure their text, and each watches the chart's whole state. */
function Marks({ timeline, shape, unit, hidden }: PlotProps): ReactNode {
  const id = useId();
  const { steps, step } = timeline;
  const clock = clockFor(step, useClock());
  const series = timeline.series.filter(({ key }) => !hidden.includes(key));
  const fillsHeight = unit === "share" && shape === "bars";
  const heightOf = (key: string) => (at: Step) => at.readings?.get(key)?.value ?? null;
  const isLate = (start: number): boolean => steps.findIndex((at) => at.start === start) > steps.length * 0.75;

  function bar({ x, y, width, height, fill, payload }: BarShapeProps): ReactNode {
    if (!height) return null;
    const isUnfinished = payload.start + step > Date.now();
    return <rect x={x} y={y} width={width} height={height} fill={fill} opacity={isUnfinished ? 0.55 : undefined} />;
  }

  return (
    <>
      <defs>
        {series.map(({ key, colour, hatched }, i) =>
          hatched ? (
            <pattern
              key={key}
              id={`${id}${i}`}
              width="5"
              height="5"
              patternUnits="userSpaceOnUse"
              patternTransform="rotate(45)"
            >
              <rect width="5" height="5" fill={colour} opacity="0.25" />
              <rect width="1.8" height="5" fill={colour} />
            </pattern>
          ) : null,
        )}
      </defs>
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis
        dataKey="start"
        scale="band"
        height={24}
        ticks={ticksOf(timeline, clock)}
        tick={({ x, y, index, payload }) => (
          <text x={x} y={y} dy="0.75em" textAnchor="middle" className={index % 2 ? "@max-lg:hidden" : undefined}>
            {tickLabel(payload.value, step, clock)}
          </text>
        )}
        {...AXIS}
      />
      <YAxis
        width={46}
        allowDecimals={unit === "share"}
        domain={[0, fillsHeight ? 1 : "auto"]}
        allowDataOverflow={fillsHeight}
        niceTicks={fillsHeight ? "auto" : "snap125"}
        tick={({ x, y, payload }) => (
          <text x={x} y={y} dy="0.35em" textAnchor="end">
            {FORMATS[unit].format(payload.value)}
          </text>
        )}
        {...AXIS}
      />
      <Tooltip
        isAnimationActive={false}
        filterNull={false}
        cursor={{ stroke: "var(--muted)", strokeOpacity: 0.5 }}
        content={({ label }) => (
          <Readings at={steps.find(({ start }) => start === label)} timeline={timeline} series={series} />
        )}
      />
      {series.map(({ key, colour, hatched }, i) =>
        shape === "bars" ? (
          <Bar
            key={key}
            name={key}
            dataKey={heightOf(key)}
            stackId="all"
            shape={bar}
            maxBarSize={56}
            fill={hatched ? `url(#${id}${i})` : colour}
            isAnimationActive={false}
          />
        ) : (
          <Line
            key={key}
            name={key}
            dataKey={heightOf(key)}
            stroke={colour}
            strokeWidth={1.75}
            dot={({ cx, cy, index }) =>
              standsAlone(steps, index, key) && <circle cx={cx} cy={cy} r={2} fill={colour} />
            }
            isAnimationActive={false}
          />
        ),
      )}
      {stretchesWithoutData(timeline).map(([first, last]) => (
        <ReferenceArea key={first} x1={first} x2={last} fill="var(--muted)" fillOpacity={0.09} />
      ))}
      {[...markersByStep(timeline)].map(([start, label]) => (
        <ReferenceLine
          key={start}
          x={start}
          position="start"
          stroke="var(--ink)"
          strokeDasharray="3 3"
          label={{
            value: label,
            position: "top",
            fill: "var(--ink)",
            fontSize: 11,
            textAnchor: isLate(start) ? "end" : "start",
          }}
        />
      ))}
    </>
  );
}

/** What a chart draws. Each render of it has Recharts work everything out again, so it follows only its data. */
export const Plot: NamedExoticComponent<PlotProps> = memo(Marks);
