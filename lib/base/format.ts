const whole = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => whole.format(count);

export const plural = (count: number, one: string, many: string = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** Never rounds something to nothing, or nearly all to all. */
export function formatShare(part: number, total: number): string {
  if (total === 0) return "–";
  const percent = (100 * part) / total;
  if (part > 0 && percent < 0.1) return "<0.1%";
  if (part < total && percent > 99.9) return ">99.9%";
  return `${Number(percent.toFixed(percent < 10 || percent > 99 ? 1 : 0))}%`;
}

/** `2027-01-31 09:00`, in UTC. */
export const formatMinute = (time: string | number): string =>
  new Date(time).toISOString().slice(0, 16).replace("T", " ");

export const formatDay = (time: string | number): string => new Date(time).toISOString().slice(0, 10);
