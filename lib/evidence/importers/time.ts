import { time } from "@/lib/ingest/formats/time";
import { BadRecord } from "@/lib/ingest/formats/values";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK = /[T ,]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

const pad = (number: number | string): string => String(number).padStart(2, "0");

/** Each day that a spelling can mean, as `YYYY-MM-DD`: two for 01/02/2027, and none for what is no date. */
export function daysMeantBy(spelling: string): string[] {
  const parts = spelling
    .trim()
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .split(/[\s,./-]+/)
    .filter(Boolean);
  if (parts.length !== 3) return [];
  const [a = "", b = "", c = ""] = parts.map((part) => part.replace(/^(\d+)(st|nd|rd|th)$/i, "$1"));
  const monthOf = (word: string): number => MONTHS.indexOf(word.slice(0, 3).toLowerCase()) + 1;

  let readings: (string | number)[][] = [
    [c, a, b],
    [c, b, a],
  ];
  if (a.length === 4 && !monthOf(a)) readings = [[a, monthOf(b) || b, c]];
  else if (monthOf(a)) readings = [[c, monthOf(a), b]];
  // Nobody puts the month first between dots.
  else if (monthOf(b) || spelling.includes(".")) readings = [[c, monthOf(b) || b, a]];

  const days = readings.map(([year = "", ...rest]) => [String(year).padStart(4, "20"), ...rest.map(pad)].join("-"));
  return [...new Set(days)].filter((day) => /^20\d\d-\d\d-\d\d$/.test(day) && new Date(day).toJSON()?.startsWith(day));
}

/** A date with or without a time, in UTC unless it says otherwise. Returns the fault in words if it is none. */
export function readTime(spelling: string): number | string {
  const [clock = "", hour = "0", rest = ":00", half, zone = ""] = CLOCK.exec(spelling.slice(0, 100)) ?? [];
  const [day, otherDay] = daysMeantBy(spelling.slice(0, spelling.length - clock.length));
  if (otherDay) return `${spelling} may be ${day} or ${otherDay}; write it as one of those`;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  try {
    return time(`${day}T${pad(hours)}${rest}${zone}`, "date");
  } catch (error) {
    if (error instanceof BadRecord) return "is no date; write it as 2027-01-31";
    throw error;
  }
}
