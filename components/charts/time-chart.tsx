"use client";

import clsx from "clsx";
import { type ReactNode, useId, useState } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceArea, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { useClock } from "@/components/ui/clock";
import { Swatch } from "@/components/ui/swatch";
import type { Range } from "@/lib/base/time";
import {
  clockFor,
  markersByStep,
  type Series,
  type Step,
  stepLabel,
  stretchesWithoutData,
  type Timeline,
  tickLabel,
  ticksOf,
} from "./prepare";

interface TimeChartProps {
  title: string;
  timeline: Timeline;
  shape: "bars" | "lines";
  unit: "count" | "share";
  height: number;
  /** Called with the steps that were clicked or dragged over. */
  onSelect(range: Range): unknown;
}

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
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

function Legend({
  series,
  hidden,
  onToggle,
}: {
  series: Series[];
  hidden: string[];
  onToggle(key: string): void;
}): ReactNode {
  return (
    <div className="mt-1 flex flex-wrap gap-x-3 text-xs">
      {series.map((each) => (
        <button
          key={each.key}
          type="button"
          aria-pressed={!hidden.includes(each.key)}
          onClick={() => onToggle(each.key)}
          className={clsx(
            "flex h-6 items-center gap-1.5 text-muted hover:text-ink",
            hidden.includes(each.key) && "line-through",
          )}
        >
          <Swatch paint={each} />
          {each.title}
        </button>
      ))}
    </div>
  );
}

export function TimeChart({ title, timeline, shape, unit, height, onSelect }: TimeChartProps): ReactNode {
  const id = useId();
  const [hidden, setHidden] = useState<string[]>([]);
  const [drag, setDrag] = useState<[number, number]>();
  const { steps, step } = timeline;
  const clock = clockFor(step, useClock());
  const series = timeline.series.filter(({ key }) => !hidden.includes(key));
  const heightOf = (key: string) => (at: Step) => at.readings?.get(key)?.value ?? null;
  const isLate = (start: number): boolean => steps.findIndex((at) => at.start === start) > steps.length * 0.75;

  return (
    <figure aria-label={title} className="select-none">
      <ComposedChart
        responsive
        title={title}
        data={steps}
        syncId="time"
        style={{ width: "100%", height, cursor: "crosshair" }}
        margin={{ top: 18, right: 4, bottom: 0, left: 0 }}
        barCategoryGap="12%"
        onMouseDown={({ activeLabel }) => activeLabel != null && setDrag([Number(activeLabel), Number(activeLabel)])}
        onMouseMove={({ activeLabel }) => drag && activeLabel != null && setDrag([drag[0], Number(activeLabel)])}
        onMouseLeave={() => setDrag(undefined)}
        onMouseUp={() => {
          if (drag) onSelect({ from: Math.min(...drag), to: Math.max(...drag) + step });
          setDrag(undefined);
        }}
      >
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
          ticks={ticksOf(timeline, clock)}
          tickFormatter={(start) => tickLabel(start, step, clock)}
          minTickGap={28}
          {...AXIS}
        />
        <YAxis
          width={46}
          allowDecimals={unit === "share"}
          domain={unit === "share" && shape === "bars" ? [0, 1] : [0, "auto"]}
          allowDataOverflow={unit === "share" && shape === "bars"}
          tickFormatter={(value) => FORMATS[unit].format(value)}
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
              dot={{ r: 1, fill: colour }}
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
        {drag && <ReferenceArea x1={drag[0]} x2={drag[1]} fill="var(--accent)" fillOpacity={0.15} />}
      </ComposedChart>
      <Legend
        series={timeline.series}
        hidden={hidden}
        onToggle={(key) => setHidden(hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key])}
      />
    </figure>
  );
}
