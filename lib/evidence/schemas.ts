import { z } from "zod";
import { contract, done, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { namedClient } from "@/lib/clients/schemas";
import { datedVersion, gatewayParams } from "@/lib/gateways/schemas";
import { rangeQuery } from "@/lib/traffic/schemas";
import { ORIGINS, OUTCOMES, PATHS, STATUSES, WAYS } from "./vocabulary";

export const MAX_RESULTS = 20_000;
export const MAX_DETAIL = 2000;
export const MAX_ATTACHMENTS = 10;
export const MAX_ATTACHMENT_BYTES: number = 20 * 1024 * 1024;

export const strings = z.array(z.string());
export const webAddress = z.url({ protocol: /^https?$/ }).pipe(typed(2000));

const result = z.object({
  scenario: typed(300),
  outcome: z.enum(OUTCOMES),
  detail: typed(MAX_DETAIL).or(z.literal("")).default(""),
});
export type Result = z.output<typeof result>;

export const graded = z.object({ version: datedVersion, results: z.array(result).min(1).max(200) });
export type Graded = z.output<typeof graded>;

export const run = z.object({
  id: z.int(),
  gateway: z.string(),
  client: namedClient.nullable().describe("Null where the gateway was tested"),
  build: z.string().nullable(),
  version: z.string(),
  path: z.enum(PATHS),
  way: z.enum(WAYS),
  origin: z.enum(ORIGINS),
  results: z.array(result),
  note: z.string().nullable(),
  links: strings,
  attachments: z.array(z.object({ name: z.string(), size: z.int(), sha256: z.string() })),
  testedAt: timestamp,
  recordedAt: timestamp,
  recordedBy: z.string(),
  supersedes: z.int().nullable(),
  supersededBy: z.int().nullable(),
});
export type Run = z.output<typeof run>;
export const runs = z.object({ runs: z.array(run) });

const cell = z.object({
  version: z.string(),
  status: z.enum(STATUSES),
  origin: z.enum(ORIGINS).nullable().describe("The least trusted among the results that the status rests on"),
  testedAt: timestamp.nullable(),
});
export type Cell = z.infer<typeof cell>;

const matrixRow = z.object({
  client: namedClient.nullable().describe("Null for the gateway itself"),
  build: z.string().nullable(),
  lastSeen: timestamp.nullable(),
  cells: z.array(cell.extend({ workingCalls: z.int(), refused: z.int() })).describe("One for each of `versions`"),
});
export type MatrixRow = z.infer<typeof matrixRow>;

const matrix = z.object({
  versions: strings.describe("Newest first"),
  served: strings.nullable(),
  rows: z.array(matrixRow).describe("The gateway, then at most 2,000 builds, those with evidence before others"),
  builds: z.int(),
});
export type Matrix = z.infer<typeof matrix>;

export const getMatrix = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/matrix",
  summary: "Client builds against protocol versions: today's evidence, beside the traffic of a range",
  permission: "read",
  params: gatewayParams,
  query: rangeQuery.extend({ client: numericId.optional() }),
  response: matrix,
});

const standing = result.extend({
  path: z.enum(PATHS),
  origin: z.enum(ORIGINS),
  runId: z.int(),
  testedAt: timestamp,
  isStale: z.boolean(),
});

export const getCell = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/evidence",
  summary: "One cell of the matrix: where each scenario stands, and the runs behind it",
  permission: "read",
  params: gatewayParams,
  query: z.object({
    version: datedVersion,
    client: numericId.optional().describe("Without one, the gateway's own cell"),
    build: typed(120).optional(),
  }),
  response: cell.extend({
    scenarios: z.array(standing),
    missing: strings.describe("Essential scenarios that have no pass"),
    runs: z.array(run).describe("The latest 50"),
  }),
});

const attachment = z.object({
  name: typed(120).regex(/^[^/\\\p{Cc}]+$/u, "must be a file name without a folder"),
  content: z
    .base64()
    .max(Math.ceil(MAX_ATTACHMENT_BYTES / 3) * 4, `is larger than ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB`),
});

/** What was tested, and what goes with the results. */
export const particulars = z.object({
  client: z
    .union([numericId, z.object({ name: typed(120), caller: typed(256).optional() })])
    .optional()
    .describe("Its id, or the name that it sends. Without one, the gateway was tested"),
  build: typed(120).optional(),
  version: datedVersion,
  path: z.enum(PATHS).optional().describe("By default the client alone, or the gateway alone"),
  testedAt: instant.optional(),
  note: typed(5000).optional(),
  links: z.array(webAddress).max(20).default([]),
  attachments: z.array(attachment).max(MAX_ATTACHMENTS).default([]),
  supersedes: numericId.optional().describe("The run that this one corrects"),
});
export type Particulars = z.output<typeof particulars>;

export const recordRun = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/evidence",
  summary: "Record self-reported results, or correct a run",
  permission: "manage",
  params: gatewayParams,
  body: particulars.extend({ results: graded.shape.results }),
  response: runs,
});

export const importResults = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/evidence/import",
  summary: "Import the conformance suite's result folders, JUnit XML or CSV; all of it or nothing",
  permission: "manage",
  params: gatewayParams,
  body: particulars.partial({ version: true }).extend({
    files: z
      .array(z.object({ path: typed(1000).describe("For checks.json, with its folder"), text: z.string() }))
      .min(1)
      .max(2000),
  }),
  response: runs,
});

export const keepConnection = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/evidence/connections",
  summary: "Grade a connection that went through the gateway, and keep it as evidence for the whole path",
  permission: "manage",
  params: gatewayParams,
  body: z.object({ connectionId: z.int().positive(), note: particulars.shape.note }),
  response: runs,
});

export const getAttachment = contract({
  method: "GET",
  path: "/api/v1/evidence/{runId}/attachment",
  summary: "Download an attachment of a run",
  permission: "read",
  params: z.object({ runId: numericId }),
  query: z.object({ name: typed(120) }),
  response: "application/octet-stream",
});

const scenarioId = z.string().regex(/^[a-z][a-z0-9-]{1,59}$/, "must be 2 to 60 lower-case letters, digits and dashes");

export const listScenarios = contract({
  method: "GET",
  path: "/api/v1/scenarios",
  summary: "The scenario catalogue",
  permission: "read",
  response: z.object({
    scenarios: z.array(
      z.object({
        id: z.string(),
        group: z.string(),
        title: z.string(),
        meaning: z.string(),
        since: z.string().optional(),
        essentialFor: z.array(z.enum(["client", "gateway"])).optional(),
      }),
    ),
  }),
});

export const addScenario = contract({
  method: "POST",
  path: "/api/v1/scenarios",
  summary: "Add a scenario of your own",
  permission: "manage",
  body: z.object({ id: scenarioId, title: typed(80), meaning: typed(500) }),
  response: done,
});

export const safeTool = z.object({ name: typed(200), arguments: z.record(z.string(), z.json()).default({}) });
export type SafeTool = z.output<typeof safeTool>;

const evidenceSettings = z.object({
  endpoint: webAddress
    .refine((address) => !/^[^/]*\/\/[^/]*@/.test(address), "must hold no user name or password")
    .nullable()
    .describe("The MCP address to probe, unless AWS names one"),
  safeTool: safeTool.nullable().describe("The one tool that a probe may call"),
  requiredOfGateway: z.array(scenarioId).max(100),
  requiredOfClients: z.array(scenarioId).max(100),
});
export type EvidenceSettings = z.output<typeof evidenceSettings>;

export const getEvidenceSettings = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/evidence/settings",
  summary: "How a gateway is probed, and the scenarios that its changes require",
  permission: "read",
  params: gatewayParams,
  response: evidenceSettings,
});

export const updateEvidenceSettings = contract({
  method: "PATCH",
  path: "/api/v1/gateways/{gatewayId}/evidence/settings",
  summary: "Set how a gateway is probed, or the scenarios that its changes require",
  permission: "administer",
  params: gatewayParams,
  body: evidenceSettings.partial().strict(),
  response: evidenceSettings,
});
