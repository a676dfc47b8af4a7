import { z } from "zod";
import { contract, done, flag, timestamp, typed } from "@/lib/base/contract";
import { gatewayId } from "@/lib/gateways/schemas";
import { columnsSchema, storedText } from "@/lib/traffic/blocks/schemas";
import { SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { MAX_PROBLEMS } from "./limits";

const count = z.int().nonnegative();

export const receiptSchema = z.object({
  records: count.describe("Records after envelopes are opened: the sum of the next three"),
  accepted: count.describe("Repeats included"),
  skipped: count.describe("Understood, and no MCP traffic"),
  rejected: count,
  problems: z
    .array(z.object({ file: storedText(500).optional(), record: count, line: count, reason: storedText(500) }))
    .max(MAX_PROBLEMS),
  sources: z.partialRecord(z.enum(SOURCE_NAMES), count).describe("Accepted records by kind of source"),
  gateways: z.array(gatewayId).max(1000),
  first: z.iso.datetime().nullable(),
  last: z.iso.datetime().nullable(),
});

const wait = flag.describe("Reply once every read reflects the upload");
const uploadParams = z.object({ uploadId: z.uuid() });

export const ingestFile = contract({
  method: "POST",
  path: "/api/v1/ingest",
  summary: "Upload a log file, in any supported format and envelope, gzipped or not",
  permission: "ingest",
  query: z.object({
    gateway: gatewayId.optional().describe("For records that name none"),
    name: typed(500).default("Upload").describe("Shown in the list of uploads"),
    wait,
  }),
  body: "bytes",
  response: receiptSchema,
});

export const startUpload = contract({
  method: "POST",
  path: "/api/v1/uploads",
  summary: "Start an upload that is parsed on the sender's machine",
  permission: "ingest",
  body: z.object({ name: typed(500) }),
  response: z.object({ id: z.uuid() }),
});

export const sendSightings = contract({
  method: "POST",
  path: "/api/v1/uploads/{uploadId}/sightings",
  summary: "Add parsed records to an upload; they are stored once this answers",
  permission: "ingest",
  params: uploadParams,
  body: z.object({ gateway: gatewayId, columns: columnsSchema }),
  response: done,
});

export const finishUpload = contract({
  method: "POST",
  path: "/api/v1/uploads/{uploadId}/finish",
  summary: "Close an upload with its receipt",
  permission: "ingest",
  params: uploadParams,
  query: z.object({ wait }),
  body: z.object({ receipt: receiptSchema, failure: typed(1000).optional() }),
  response: done,
});

export const listUploads = contract({
  method: "GET",
  path: "/api/v1/uploads",
  summary: "List the latest uploads with their receipts",
  permission: "read",
  response: z.object({
    uploads: z.array(
      z.object({
        id: z.uuid(),
        name: z.string(),
        uploadedBy: z.string(),
        startedAt: timestamp,
        receipt: receiptSchema.nullable().describe("Null while it runs, or if it was interrupted"),
        failure: z.string().nullable(),
      }),
    ),
  }),
});
