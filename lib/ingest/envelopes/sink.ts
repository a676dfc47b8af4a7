import type { Format } from "../formats/format";
import type { Json } from "../formats/values";

/** Receives each record of a piece, once. */
export interface RecordSink {
  /** Within an OTLP resource: the gateway that it names, and its service as the last resort. */
  resource: { gateway?: string; service?: string } | undefined;
  /** The gateway of records that name none. */
  readonly gateway: string | undefined;
  /** By the gateway's saved mapping, or else among the formats that need none. */
  formatOf(record: Json): Format | undefined;
  trustsVersionOf(service: string | undefined): boolean;
  heardFrom(service: string): void;

  known(record: Json, format: Format): void;
  /** Understood, and no traffic. */
  skipped(): void;
  stranger(record: unknown): void;
  broken(reason: string): void;
}
