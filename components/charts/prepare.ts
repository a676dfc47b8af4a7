import { type Clock, UTC } from "@/components/ui/clock";
import type { Paint } from "@/components/ui/swatch";
import { DAY, floorTo } from "@/lib/base/time";

export interface Series extends Paint {
  key: string;
  title: string;
}

export interface Reading {
  value: number;
  /** The value as it is shown, with the counts behind a rate. */
  text: string;
}

export interface Step {
  start: number;
  /** Missing where there is no data, which is not the same as zero. */
  readings?: ReadonlyMap<string, Reading>;
}

export interface Marker {
  at: number;
  title: string;
}

export interface Timeline {
  step: number;
  series: Series[];
  steps: Step[];
  markers: Marker[];
}

const DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const faceOf = (wall: number): string => new Date(wall).toISOString().slice(11, 16);

/** Days are counted in UTC, so only shorter steps can be shown in another zone. */
export const clockFor = (step: number, chosen: Clock): Clock => (step < DAY ? chosen : UTC);

const opensDay = (start: number, step: number, clock: Clock): boolean => clock.wall(start) % DAY < step;

export const tickLabel = (start: number, step: number, clock: Clock): string =>
  opensDay(start, step, clock) ? DAY_FORMAT.format(clock.wall(start)) : faceOf(clock.wall(start));

export function stepLabel(start: number, step: number, now: number, clock: Clock): string {
  const day = DAY_FORMAT.format(clock.wall(start));
  const span =
    step < DAY
      ? `${day}, ${faceOf(clock.wall(start))} to ${faceOf(clock.wall(start + step))}`
      : step === DAY
        ? day
        : `${day} to ${DAY_FORMAT.format(start + step - DAY)}`;
  return `${span} ${clock.zoneAt(start)}${start + step > now ? ", so far" : ""}`;
}

const MAX_TICKS = 10;
/** In steps. Whatever the step, each stride that it can come to puts a tick on every midnight, or only on midnights. */
const STRIDES = [1, 2, 4, 8, 12, 24];

/** Few enough to fit, so that the chart need not measure their labels. */
export function ticksOf({ steps, step }: Timeline, clock: Clock): number[] {
  const stride = STRIDES.find((each) => steps.length / each <= MAX_TICKS) ?? steps.length;
  return steps.map(({ start }) => start).filter((start) => Math.floor(clock.wall(start) / step) % stride === 0);
}

/** A reading with none before or after it, which a line alone would not show. */
export const standsAlone = (steps: Step[], at: number, key: string): boolean =>
  [-1, 0, 1].every((offset) => (steps[at + offset]?.readings?.has(key) ?? false) === (offset === 0));

/** The markers in view, by the step that they fall in. */
export function markersByStep({ step, steps, markers }: Timeline): Map<number, string> {
  const starts = new Set(steps.map(({ start }) => start));
  const titles = new Map<number, string>();
  for (const { at, title } of markers) {
    const start = floorTo(at, step);
    if (starts.has(start)) titles.set(start, titles.has(start) ? "Several changes" : title);
  }
  return titles;
}

/** The first and last step of each run that has no data, which is shaded so that it does not read as zero. */
export function stretchesWithoutData({ steps, step }: Timeline): [number, number][] {
  const stretches: [number, number][] = [];
  for (const { start } of steps.filter(({ readings }) => !readings)) {
    const open = stretches.at(-1);
    if (open?.[1] === start - step) open[1] = start;
    else stretches.push([start, start]);
  }
  return stretches;
}
