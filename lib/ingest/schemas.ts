import { z } from "zod";
import { contract, done, flag, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { gatewayId, gatewayParams } from "@/lib/gateways/schemas";
import { columnsSchema, storedText } from "@/lib/traffic/blocks/schemas";
import { SOURCE_NAMES } from "@/lib/traffic/source-kinds";
import { MAPPED_FIELDS, type MappedField } from "./formats/access/mapping";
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
  droppedBefore: timestamp.optional().describe("Set if some records are past retention, and so do not count"),
  first: z.iso.datetime().nullable(),
  last: z.iso.datetime().nullable(),
});

const fieldPath = typed(200);
const mappedFields = Object.entries(MAPPED_FIELDS).map(([field, title]) => [
  field,
  fieldPath.optional().describe(title),
]);
const fieldMapping = z
  .strictObject(Object.fromEntries(mappedFields) as Record<MappedField, z.ZodOptional<z.ZodString>>)
  .extend({ time: fieldPath, status: fieldPath })
  .describe("Where each field stands in a line of a JSON access log: a key, keys joined by dots, or a|b");

const sourceSettings = z.object({
  mapping: fieldMapping.nullable(),
  untrustedServices: z
    .array(typed(120))
    .max(100)
    .describe("OTLP services whose mcp.protocol.version is not the client's, and is not read"),
});
export type SourceSettings = z.infer<typeof sourceSettings>;

const rules = z.object({
  gateway: gatewayId.optional().describe("For records that name none"),
  onlyGateway: gatewayId.optional().describe("The token is tied to it, so records of any other are rejected"),
  settings: z.array(sourceSettings.extend({ gateway: gatewayId })),
});
export type Rules = z.infer<typeof rules>;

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
  body: z.object({ name: typed(500), gateway: gatewayId.optional() }),
  response: z.object({ id: z.uuid(), rules: rules.describe("What the sender parses by") }),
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

const push = {
  method: "POST",
  permission: "ingest",
  query: uploadQuery.pick({ gateway: true, wait: true }),
  body: "bytes",
  response: "application/json",
} as const;

export const pushFirehose = contract({
  ...push,
  path: "/api/v1/ingest/firehose",
  summary: "Receive a batch by Firehose's HTTP endpoint contract; its access key is the token",
});
export const pushTraces = contract({
  ...push,
  path: "/v1/traces",
  summary: "Receive spans by OTLP/HTTP, as JSON or protobuf",
});
export const pushLogs = contract({
  ...push,
  path: "/v1/logs",
  summary: "Receive logs by OTLP/HTTP, as JSON or protobuf",
});

const pushSource = z.object({
  via: z.enum(["firehose", "otlp"]),
  name: z.string().describe("Of the delivery stream or the service; empty if it gave none"),
  lastAt: timestamp,
  lastProblem: z.string().nullable().describe("Why the last rejected record was rejected"),
  problemAt: timestamp.nullable(),
});
export type PushSource = z.infer<typeof pushSource>;

export const listPushSources = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/push-sources",
  summary: "List the Firehose streams and OTLP services that have sent records for a gateway",
  permission: "read",
  params: gatewayParams,
  response: z.object({ pushSources: z.array(pushSource) }),
});

export const getSourceSettings = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/source-settings",
  summary: "Show a gateway's field mapping, and the services whose version is not trusted",
  permission: "read",
  params: gatewayParams,
  response: sourceSettings,
});

export const configureSources = contract({
  method: "PATCH",
  path: "/api/v1/gateways/{gatewayId}/source-settings",
  summary: "Save either, for the records that arrive from now on",
  permission: "manage",
  params: gatewayParams,
  body: sourceSettings.partial().strict(),
  response: sourceSettings,
});

export const tryMapping = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/source-settings/trial",
  summary: "Show how a field mapping reads some lines; nothing is stored",
  permission: "manage",
  params: gatewayParams,
  body: z.object({ mapping: fieldMapping, lines: z.string().max(100_000) }),
  response: z.object({
    receipt: receiptSchema,
    requests: z.array(
      z.object({
        time: timestamp,
        client: z.string().nullable(),
        method: z.string().nullable(),
        version: z.string(),
        basis: z.string(),
        status: z.int().nullable(),
        fault: z.string().nullable(),
        isWorkingCall: z.boolean(),
      }),
    ),
  }),
});

export const POLLED_KINDS = ["application", "spans", "cloudtrail", "waf", "interceptor"] as const;
export type PolledKind = (typeof POLLED_KINDS)[number];

/** AWS fixes the first two names. The others are suggestions. */
export const usualLogGroup = (kind: PolledKind, gateway: string): string =>
  ({
    application: `/aws/vendedlogs/bedrock-agentcore/gateway/APPLICATION_LOGS/${gateway}`,
    spans: "aws/spans",
    cloudtrail: "aws-cloudtrail-logs",
    waf: `aws-waf-logs-${gateway}`,
    interceptor: `/erawatch/interceptor/${gateway}`,
  })[kind];

const logSource = z.object({
  id: z.int(),
  kind: z.enum(POLLED_KINDS),
  location: z.string().describe("The log group, or the S3 prefix"),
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
  summary: "List the log groups and S3 prefixes that are polled for a gateway",
  permission: "read",
  params: gatewayParams,
  response: z.object({ logSources: z.array(logSource) }),
});

export const addLogSource = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/log-sources",
  summary: "Poll a CloudWatch log group or an S3 prefix for a connected gateway, starting some days back",
  permission: "administer",
  params: gatewayParams,
  body: z
    .object({
      kind: z.enum(POLLED_KINDS),
      logGroup: z
        .string()
        .regex(/^[\w.#/-]{1,512}$/, "must be the name of a log group")
        .optional(),
      s3Url: typed(1100)
        .regex(/^s3:\/\/[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](\/.*)?$/, "must be like s3://bucket/prefix/")
        .optional(),
      backfillDays: z.number().min(0).max(400).default(35),
    })
    .refine(
      ({ logGroup, s3Url }) => (logGroup === undefined) !== (s3Url === undefined),
      "needs either logGroup or s3Url",
    ),
  response: logSource,
});

export const removeLogSource = contract({
  method: "DELETE",
  path: "/api/v1/log-sources/{sourceId}",
  summary: "Stop polling a log group or an S3 prefix; what was read stays",
  permission: "administer",
  params: z.object({ sourceId: numericId }),
  response: done,
});

const delivery = z.object({
  kind: z.enum(POLLED_KINDS),
  state: z.enum(["on", "off", "unknown"]),
  locations: z.array(z.string()).describe("Log groups and S3 prefixes that can be polled"),
  note: z.string().nullable(),
  commands: z.string().nullable().describe("For the AWS CLI, where it is not known to be on"),
});
export type Delivery = z.infer<typeof delivery>;

export const listDeliveries = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/deliveries",
  summary: "Ask AWS which of a connected gateway's logs are on, and where they go",
  permission: "administer",
  params: gatewayParams,
  response: z.object({ deliveries: z.array(delivery) }),
});
