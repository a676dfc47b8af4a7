import type { z } from "zod";
import { formatMinute } from "@/lib/base/format";
import { SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { MAX_GATEWAY_UPDATES, MAX_PROBLEMS } from "./limits";
import type { receiptSchema } from "./schemas";

export type Receipt = z.infer<typeof receiptSchema>;

export const emptyReceipt = (): Receipt => ({
  records: 0,
  accepted: 0,
  skipped: 0,
  rejected: 0,
  problems: [],
  sources: {},
  gateways: [],
  gatewayUpdates: [],
  first: null,
  last: null,
});

/** Adds `part` to `total`. Its problems keep their positions. */
export function addReceipt(total: Receipt, part: Receipt): void {
  for (const field of ["records", "accepted", "skipped", "rejected"] as const) total[field] += part[field];
  total.problems.push(...part.problems.slice(0, MAX_PROBLEMS - total.problems.length));
  for (const source of SOURCE_NAMES) {
    if (part.sources[source]) total.sources[source] = (total.sources[source] ?? 0) + part.sources[source];
  }
  total.gateways = [...new Set([...total.gateways, ...part.gateways])];
  for (const update of part.gatewayUpdates)
    if (total.gatewayUpdates.length < MAX_GATEWAY_UPDATES) total.gatewayUpdates.push(update);
  const times = [total.first, total.last, part.first, part.last].filter((time) => time !== null).sort();
  total.first = times[0] ?? null;
  total.last = times.at(-1) ?? null;
}

/** WAF sees a request whether or not the gateway's own logs are on, so it vouches for nothing. */
export const hasGatewayLogs = ({ sources }: Receipt): boolean =>
  Object.keys(sources).some((source) => source !== "waf");

export const RANGE_NOT_VOUCHED =
  "The declared range does not count. That takes logs other than WAF's, of one gateway, with nothing rejected or unread.";

export const pastRetention = (droppedBefore: string): string =>
  `Records before ${formatMinute(droppedBefore)} UTC are past retention, and do not count.`;
