import { z } from "zod";
import { contract, done, flag, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { gatewayId, gatewayParams } from "@/lib/gateways/schemas";
import { columnsSchema, storedText } from "@/lib/traffic/blocks/schemas";
import { SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { MAX_GATEWAY_UPDATES, MAX_PROBLEMS } from "./limits";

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
  gatewayUpdates: z
    .array(z.object({ gateway: gatewayId, at: timestamp, by: storedText(256) }))
    .max(MAX_GATEWAY_UPDATES)
    .describe("UpdateGateway calls in CloudTrail, which name who changed a list outside Erawatch"),
  rangeIsVouched: z.boolean().optional().describe("Where a range was declared: whether the upload can vouch for it"),
  first: z.iso.datetime().nullable(),
  last: z.iso.datetime().nullable(),
});

const uploadQuery = z.object({
  gateway: gatewayId.optional().describe("For records that name none"),
  coversFrom: instant
    .optional()
    .describe("With coversTo: the range of which these are all the logs, so that quiet in it is no gap"),
  coversTo: instant.optional(),
  wait: flag.describe("Reply once every read reflects the upload"),
});
export type UploadQuery = z.output<typeof uploadQuery>;
const uploadParams = z.object({ uploadId: z.uuid() });

export const ingestFile = contract({
  method: "POST",
  path: "/api/v1/ingest",
  summary: "Upload a log file, in any supported format and envelope, gzipped or not",
  permission: "ingest",
  query: uploadQuery.extend({ name: typed(500).default("Upload").describe("Shown in the list of uploads") }),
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
  query: uploadQuery,
  body: z.object({ receipt: receiptSchema, failure: typed(1000).optional() }),
  response: receiptSchema,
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

export const POLLED_KINDS = ["application", "spans", "cloudtrail", "waf"] as const;

/** AWS fixes the first two names. The others are suggestions. */
export const usualLogGroup = (kind: (typeof POLLED_KINDS)[number], gateway: string): string =>
  ({
    application: `/aws/vendedlogs/bedrock-agentcore/gateway/APPLICATION_LOGS/${gateway}`,
    spans: "aws/spans",
    cloudtrail: "aws-cloudtrail-logs",
    waf: `aws-waf-logs-${gateway}`,
  })[kind];

const logSource = z.object({
  id: z.int(),
  kind: z.enum(POLLED_KINDS),
  logGroup: z.string(),
  readUntil: timestamp,
  progress: z.number().describe("Of the backfill, from 0 to 1"),
  hasRecords: z.boolean(),
  failure: z.string().nullable(),
  lastProblem: z.string().nullable().describe("Why the last rejected record was rejected"),
});
export type LogSourceStatus = z.infer<typeof logSource>;

export const listLogSources = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/log-sources",
  summary: "List the CloudWatch log groups that are polled for a gateway",
  permission: "read",
  params: gatewayParams,
  response: z.object({ logSources: z.array(logSource) }),
});

export const addLogSource = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/log-sources",
  summary: "Poll a CloudWatch log group for a connected gateway, starting some days back",
  permission: "administer",
  params: gatewayParams,
  body: z.object({
    kind: z.enum(POLLED_KINDS),
    logGroup: z.string().regex(/^[\w.#/-]{1,512}$/, "must be the name of a log group"),
    backfillDays: z.number().min(0).max(400).default(35),
  }),
  response: logSource,
});

export const removeLogSource = contract({
  method: "DELETE",
  path: "/api/v1/log-sources/{sourceId}",
  summary: "Stop polling a log group; what was read stays",
  permission: "administer",
  params: z.object({ sourceId: numericId }),
  response: done,
});
