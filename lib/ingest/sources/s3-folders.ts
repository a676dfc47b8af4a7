import { DAY, type Range } from "@/lib/base/time";

/** As CloudTrail, WAF, Firehose and log deliveries name their folders, also Hive-style. They mean UTC. */
const DATED = /(?:^|\/)(?:year=)?(20\d\d)\/(?:(?:month=)?(0[1-9]|1[0-2])\/(?:(?:day=)?([0-2]\d|3[01])\/)?)?/g;
const TRAIL_FOLDER = /\/CloudTrail(-\w+)?\/(?:([a-z]+(?:-[a-z]+)+-\d+)\/)?/;

/** The year, month or day that the path's folders name. A year or a month counts only as the last folder. */
export function periodOf(path: string): Range | undefined {
  for (const { 0: matched, 1: year, 2: month, 3: day, index } of path.matchAll(DATED)) {
    const [y, m] = [Number(year), Number(month) - 1];
    if (day) return { from: Date.UTC(y, m, Number(day)), to: Date.UTC(y, m, Number(day)) + DAY };
    if (index + matched.length < path.length) continue;
    return month ? { from: Date.UTC(y, m), to: Date.UTC(y, m + 1) } : { from: Date.UTC(y, 0), to: Date.UTC(y + 1, 0) };
  }
  return undefined;
}

export const isOneDay = (period: Range | undefined): boolean => period !== undefined && period.to - period.from === DAY;

/** Whether a folder or an object can hold records of a gateway in this region, for this range. */
export function mayMatter(path: string, region: string | null, { from, to }: Range): boolean {
  const [, digestOrInsight, trailRegion = region] = TRAIL_FOLDER.exec(path) ?? [];
  const period = periodOf(path);
  return !digestOrInsight && trailRegion === region && (!period || (period.to > from && period.from <= to));
}
