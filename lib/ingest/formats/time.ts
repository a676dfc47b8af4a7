import { HOUR, MINUTE, SECOND } from "@/lib/base/time";
import { EARLIEST_TIME, LATEST_TIME } from "@/lib/traffic/sighting";
import { rememberingLast } from "./memo";
import { BadRecord } from "./values";

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,3})?)(?:(?<=\.\d{3})\d+)?)? ?(?:Z|UTC|([+-])([01]\d)(?::?([0-5]\d))?)?$/i;

/** As web servers write it: `02/Jan/2027:09:00:00 +0100`. */
const COMMON_LOG_TIME = /^\[?(\d\d)\/([a-z]{3})\/(\d{4}):(\d\d:\d\d:\d\d [+-]\d{4})\]?$/i;

/** `Date` would take 30 February for a day in March. */
const startOfDay = rememberingLast((day: string) => {
  const date = new Date(day);
  return date.getUTCDate() === Number(day.slice(8)) ? date.getTime() : Number.NaN;
});

const lengthOf = (hours: string = "0", minutes: string = "0", seconds: string = "0"): number =>
  Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;

/** `Date.parse` would guess at `01/02/2027`, and take a time without a zone as local. AWS means UTC. */
function parseTime(value: string): number {
  const [, day, hours, minutes, seconds, sign, zoneHours, zoneMinutes] = ISO_TIME.exec(value) ?? [];
  if (day === undefined)
    return COMMON_LOG_TIME.test(value) ? Date.parse(value.replace(COMMON_LOG_TIME, "$1 $2 $3 $4")) : Number.NaN;
  const offset = sign === undefined ? 0 : lengthOf(zoneHours, zoneMinutes) * (sign === "-" ? -1 : 1);
  return startOfDay(day) + lengthOf(hours, minutes, seconds) - offset;
}

/** ISO 8601, or a count since the epoch, whose size tells seconds from milli-, micro- and nanoseconds. */
export function time(value: unknown, field: string): number {
  if (value === undefined || value === null) throw new BadRecord(`It has no ${field}.`);
  const count = typeof value === "number" ? value : typeof value === "string" ? Number(value) : Number.NaN;
  let milliseconds = count < 1e11 ? count * 1e3 : count < 1e14 ? count : count < 1e17 ? count / 1e3 : count / 1e6;
  if (Number.isNaN(count) && typeof value === "string") milliseconds = parseTime(value.trim());
  if (!(milliseconds >= EARLIEST_TIME && milliseconds < LATEST_TIME)) {
    throw new BadRecord(
      `Its ${field} is no time between 2000 and 2100. Write it as ISO 8601, such as 2027-01-31T09:00:00Z.`,
    );
  }
  // Nanoseconds lose their last digits in JSON, which may leave them just below the millisecond.
  return Math.floor(milliseconds + 0.001);
}
