"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatMinute } from "@/lib/base/format";
import { MINUTE } from "@/lib/base/time";

const STORED_AS = "erawatch-local-time";

/** Shows and reads times in UTC, or in the browser's zone. */
export interface Clock {
  isLocal: boolean;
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
    isLocal,
    wall,
    minute: (time) => formatMinute(wall(time)),
    zoneAt: (time) => (isLocal ? (zoneNames.formatToParts(new Date(time)).at(-1)?.value ?? "") : "UTC"),
    parse: (value) => Date.parse(isLocal ? value : `${value}Z`),
  };
}

export const UTC: Clock = clockOf(false);
const LOCAL = clockOf(true);

function subscribe(onChange: () => void): () => void {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

export function setLocalTime(isLocal: boolean): void {
  localStorage.setItem(STORED_AS, String(isLocal));
  dispatchEvent(new Event("storage"));
}

export const useClock = (): Clock =>
  useSyncExternalStore(
    subscribe,
    () => (localStorage.getItem(STORED_AS) === "true" ? LOCAL : UTC),
    () => UTC,
  );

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
