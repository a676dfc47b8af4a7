import { MINUTE } from "@/lib/base/time";

const MIB = 1024 * 1024;

/** CloudWatch's largest event is 1 MiB, and Lambda's largest payload 6 MB. */
export const MAX_RECORD_BYTES: number = 16 * MIB;
export const MAX_NESTING = 1000;
/** Layers of gzip, and envelopes inside envelopes. AWS goes to two of the first and four of the second. */
export const MAX_LAYERS = 8;
/** Logs shrink about 10 to 50 times. */
export const MAX_EXPANSION = 500;
export const EXPANSION_ALLOWANCE: number = 128 * MIB;
/** A file is given up on when this many records in a row, from its start, are of no known format. */
export const MAX_LEADING_STRANGERS = 10_000;
/** A receipt counts every rejected record and lists this many. */
export const MAX_PROBLEMS = 100;
export const MAX_GATEWAY_UPDATES = 10_000;

/** Firehose's largest batch is 64 MiB, which is 86 MiB in base64. */
export const MAX_FIREHOSE_BYTES: number = 128 * MIB;
/** What OTLP recommends. */
export const MAX_OTLP_BYTES: number = 64 * MIB;
/** Per process. Past either, a push is answered 503. */
export const MAX_PUSHES_IN_FLIGHT = 64;
export const MAX_BYTES_IN_FLIGHT: number = 256 * MIB;
/** Firehose waits no longer for its answer. */
export const LONGEST_PUSH: number = 3 * MINUTE;
/** Per parsing thread, against a body that is small as bytes and huge as objects. */
export const MAX_PARSER_HEAP_MIB = 1024;
