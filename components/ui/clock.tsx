"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatDay, formatMinute } from "@/lib/base/format";
import { DAY, HOUR, MINUTE } from "@/lib/base/time";
import { type Preference, preference } from "./preference";

export const ZONE: Preference<"utc" | "local"> = preference("zone", ["utc", "local"], "utc");

/** Shows and reads times in UTC, or in the browser's zone. */
export interface Clock {
  /** The same reading of the clock face, as if it were UTC. */
  wall(time: string | number): number;
  minute(time: string | number): string;
  zoneAt(time: string | number): string;
  /** Reads the value of a `datetime-local` input. */
  parse(value: string): number;
}

const zoneNames = new Intl.DateTimeFormat("en-GB", { timeZoneName: "short" });

function clockOf(isLocal: boolean): Clock {
  function wall(time: string | number): number {
    const date = new Date(time);
    return date.getTime() - (isLocal ? date.getTimezoneOffset() * MINUTE : 0);
  }
  return {
    wall,
    minute: (time) => formatMinute(wall(time)),
    zoneAt: (time) => (isLocal ? (zoneNames.formatToParts(new Date(time)).at(-1)?.value ?? "") : "UTC"),
    parse: (value) => Date.parse(isLocal ? value : `${value}Z`),
  };
}

export const UTC: Clock = clockOf(false);
const LOCAL = clockOf(true);

export const useClock = (): Clock => (ZONE.use() === "local" ? LOCAL : UTC);

const ENDS = { minute: 16, second: 19, millisecond: 23 };

export function Time({ time, to = "minute" }: { time: string | number; to?: keyof typeof ENDS }): ReactNode {
  const clock = useClock();
  const exact = new Date(time).toISOString();
  return (
    <time dateTime={exact} title={exact} className="whitespace-nowrap">
      {clock.minute(time)}
      {exact.slice(ENDS.minute, ENDS[to])} <span className="text-muted text-xs">{clock.zoneAt(time)}</span>
    </time>
  );
}

function relative(time: number): string {
  const distance = Math.abs(Date.now() - time);
  if (distance < MINUTE) return "just now";
  if (distance > 45 * DAY) return formatDay(time);
  const [step, unit] = distance < HOUR ? [MINUTE, "min"] : distance < 2 * DAY ? [HOUR, "h"] : [DAY, "days"];
  const amount = `${Math.floor(distance / step)} ${unit}`;
  return time < Date.now() ? `${amount} ago` : `in ${amount}`;
}

function everyHalfMinute(onTick: () => void): () => void {
  const timer = setInterval(onTick, MINUTE / 2);
  return () => clearInterval(timer);
}

/** It moves on by itself, or a gateway that fell silent would stay at "just now". */
export function Ago({ time }: { time: string }): ReactNode {
  const clock = useClock();
  const inWords = (): string => relative(Date.parse(time));
  return (
    <time
      dateTime={time}
      title={`${clock.minute(time)} ${clock.zoneAt(time)}`}
      className="whitespace-nowrap"
      suppressHydrationWarning
    >
      {useSyncExternalStore(everyHalfMinute, inWords, inWords)}
    </time>
  );
}
