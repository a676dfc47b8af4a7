import { DAY, floorTo, HOUR, hourOf, type Range } from "@/lib/base/time";
import type { GatewayStatus } from "./schemas";

/** The last 30 days that have data, since exported logs are often older than today. */
export function defaultRange({ firstAt, lastAt }: Pick<GatewayStatus, "firstAt" | "lastAt">, now: number): Range {
  const first = firstAt ? Date.parse(firstAt) : 0;
  // One record with a wrong clock must not drag the range into the future.
  const last = Math.min(lastAt ? Date.parse(lastAt) : now, Math.max(now, first));
  return { from: Math.max(floorTo(last, DAY) - 29 * DAY, hourOf(first)), to: hourOf(last) + HOUR };
}
