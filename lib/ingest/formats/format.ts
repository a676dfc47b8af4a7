import type { Facts, Sender, Sighting } from "@/lib/traffic/sighting";
import type { SourceName } from "@/lib/traffic/source-kinds";
import type { Json } from "./values";

/** What one record says. */
export interface Reading {
  gateway?: string;
  requestId?: string;
  time: number;
  coarse?: boolean;
  traceId?: string | null;
  durationMs?: number;
  sender: Sender;
  facts: Facts;
}

export function sightingOf(reading: Reading, requestId: string): Sighting {
  const { time, coarse = false, traceId = null, durationMs = null, sender, facts } = reading;
  return { requestId, time, coarse, traceId, durationMs, sender, facts };
}

export interface Format {
  source: SourceName;
  recognises(record: Json): boolean;
  /** Pure. Returns nothing for a record that is no MCP traffic, and throws `BadRecord` for a broken one. */
  read(record: Json): Reading | undefined;
}
