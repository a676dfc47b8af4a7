import { expect, test } from "vitest";
import { UTC } from "@/components/ui/clock";
import { DAY, HOUR } from "@/lib/base/time";
import { markersByStep, standsAlone, stepLabel, stretchesWithoutData, tickLabel, ticksOf } from "./prepare";

const steps = [true, false, false, true, false].map((hasData, day) => ({
  start: day * DAY,
  readings: hasData ? new Map() : undefined,
}));
const timeline = (markers) => ({ step: DAY, series: [], steps, markers });

test("steps without data are joined into stretches", () => {
  expect(stretchesWithoutData(timeline([]))).toEqual([
    [DAY, 2 * DAY],
    [4 * DAY, 4 * DAY],
  ]);
});

test("markers go to their step, share one if they must, and are left out if they are not in view", () => {
  const markers = [1.5, 3.1, 3.2, 9].map((day) => ({ at: day * DAY, title: `day ${day}` }));
  expect([...markersByStep(timeline(markers))]).toEqual([
    [DAY, "day 1.5"],
    [3 * DAY, "Several changes"],
  ]);
});

test("ticks are few, and fall on midnight", () => {
  const hours = Array.from({ length: 48 }, (_, i) => ({ start: (i + 5) * HOUR }));
  expect(ticksOf({ step: HOUR, steps: hours }, UTC).map((start) => tickLabel(start, HOUR, UTC))).toEqual([
    "08:00",
    "16:00",
    "2 Jan",
    "08:00",
    "16:00",
    "3 Jan",
  ]);
});

test("only a reading without neighbours stands alone", () => {
  const some = [true, false, true, true].map((isRead) => ({ readings: new Map(isRead ? [["a", {}]] : []) }));
  expect(some.map((_, at) => standsAlone(some, at, "a"))).toEqual([true, false, false, false]);
});

test("a step that is not over says so", () => {
  expect(stepLabel(0, 6 * HOUR, HOUR, UTC)).toBe("1 Jan, 00:00 to 06:00 UTC, so far");
});
