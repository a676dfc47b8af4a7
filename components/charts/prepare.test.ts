import { expect, test } from "vitest";
import { UTC } from "@/components/ui/clock";
import { DAY, HOUR } from "@/lib/base/time";
import { markersByStep, stepLabel, stretchesWithoutData } from "./prepare";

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

test("a step that is not over says so", () => {
  expect(stepLabel(0, 6 * HOUR, HOUR, UTC)).toBe("1 Jan, 00:00 to 06:00 UTC, so far");
});
