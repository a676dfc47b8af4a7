import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { ComposedChart, ReferenceArea } from "recharts";
import { Swatch } from "@/components/ui/swatch";
import type { Range } from "@/lib/base/time";
import { Plot, type PlotProps } from "./plot";
import type { Series } from "./prepare";

export interface TimeChartProps extends Omit<PlotProps, "hidden"> {
  title: string;
  height: number;
  /** Called with the steps that were clicked or dragged over. */
  onSelect(range: Range): unknown;
}

const MARGIN = { top: 18, right: 4, bottom: 0, left: 0 };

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
  const [hidden, setHidden] = useState<string[]>([]);
  const [drag, setDrag] = useState<[number, number]>();
  const { steps, step } = timeline;

  return (
    <figure aria-label={title} className="@container select-none fill-muted text-[11px] [&_svg]:overflow-visible">
      <ComposedChart
        responsive
        title={title}
        data={steps}
        syncId="time"
        style={{ width: "100%", height, cursor: "crosshair" }}
        margin={MARGIN}
        barCategoryGap="12%"
        onMouseDown={({ activeLabel }) => activeLabel != null && setDrag([Number(activeLabel), Number(activeLabel)])}
        onMouseMove={({ activeLabel }) => drag && activeLabel != null && setDrag([drag[0], Number(activeLabel)])}
        onMouseLeave={() => setDrag(undefined)}
        onMouseUp={() => {
          if (drag) onSelect({ from: Math.min(...drag), to: Math.max(...drag) + step });
          setDrag(undefined);
        }}
      >
        <Plot timeline={timeline} shape={shape} unit={unit} hidden={hidden} />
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
