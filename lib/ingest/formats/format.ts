import type { Facts, Sender } from "@/lib/traffic/sighting";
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

export interface Format {
  source: SourceName;
  recognises(record: Json): boolean;
  /** Pure. Returns nothing for a record that is no MCP traffic, and throws `BadRecord` for a broken one. */
  read(record: Json): Reading | undefined;
}
