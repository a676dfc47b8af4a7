import type { Range } from "@/lib/base/time";
import type { Gateway, LogSource } from "@/lib/generated/prisma/client";
import type { Bytes } from "../envelopes/decompress";

export type Source = LogSource & { gateway: Gateway };

/** Where a reader puts what it finds. */
export interface Intake {
  /** Several files may be read at once. One that cannot be understood is noted, and holds nothing up. */
  read(bytes: Bytes, name?: string): Promise<void>;
  /** Notes something that cannot be read at all. */
  reject(reason: string): void;
  /** Returns once everything read so far is stored. */
  flush(): Promise<void>;
}

/** A place that records are polled from. */
export interface Reader {
  /** The cursor moves after each stretch of this length. */
  stretch: number;
  /** How far behind the cursor each read starts, for what arrives late; and how far one read an hour does. */
  readAgain(): number;
  sweep?: number;
  read(source: Source, range: Range, intake: Intake): Promise<void>;
}
