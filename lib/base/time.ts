export const SECOND: number = 1000;
export const MINUTE: number = 60 * SECOND;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

/** Epoch milliseconds; `from` is included and `to` is not. */
export interface Range {
  from: number;
  to: number;
}

export const floorTo = (time: number, step: number): number => Math.floor(time / step) * step;
export const ceilTo = (time: number, step: number): number => Math.ceil(time / step) * step;
export const hourOf = (time: number): number => floorTo(time, HOUR);
export const iso = (time: number): string => new Date(time).toISOString();
export const within = (time: number, { from, to }: Range): boolean => time >= from && time < to;

/** The starts of the buckets of that length which touch the range. */
export function bucketsOf({ from, to }: Range, step: number): number[] {
  const starts: number[] = [];
  for (let start = floorTo(from, step); start < to; start += step) starts.push(start);
  return starts;
}
