import { parseAsIsoDateTime, parseAsStringLiteral } from "nuqs";
import { ceilTo, DAY, HOUR, type Range } from "@/lib/base/time";
import { defaultRange } from "@/lib/traffic/default-range";
import type { GatewayStatus } from "@/lib/traffic/schemas";

/** Each ends with the current step of its charts, so that it is made of whole rollups. */
export const PRESETS = {
  "24h": { title: "Last 24 hours", length: DAY, step: HOUR },
  "7d": { title: "Last 7 days", length: 7 * DAY, step: 6 * HOUR },
  "30d": { title: "Last 30 days", length: 30 * DAY, step: DAY },
  "90d": { title: "Last 90 days", length: 90 * DAY, step: DAY },
};
export type Preset = keyof typeof PRESETS;

export const RANGE_PARSERS = {
  last: parseAsStringLiteral(Object.keys(PRESETS) as Preset[]),
  from: parseAsIsoDateTime,
  to: parseAsIsoDateTime,
};

export interface RangeChoice {
  last: Preset | null;
  from: Date | null;
  to: Date | null;
}

export function resolveRange({ last, from, to }: RangeChoice, gateway: GatewayStatus, now: number): Range {
  if (from && to && from < to) return { from: from.getTime(), to: to.getTime() };
  if (!last) return defaultRange(gateway, now);
  const end = ceilTo(now, PRESETS[last].step);
  return { from: end - PRESETS[last].length, to: end };
}
