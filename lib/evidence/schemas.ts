import { z } from "zod";
import { contract, done, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { client } from "@/lib/clients/schemas";
import { datedVersion, gatewayParams, versionList } from "@/lib/gateways/schemas";
import { rangeQuery } from "@/lib/traffic/schemas";
import { BAD_TOKENS, ORIGINS, OUTCOMES, PATHS, STATUSES, WAYS } from "./vocabulary";

export const MAX_RESULTS = 20_000;
export const MAX_DETAIL = 2000;
export const MAX_ATTACHMENTS = 10;
export const MAX_ATTACHMENT_BYTES: number = 20 * 1024 * 1024;

const strings = z.array(z.string());
const webAddress = z.url({ protocol: /^https?$/ }).pipe(typed(2000));
const namedClient = client.pick({ id: true, name: true, caller: true, owner: true });

const result = z.object({
  scenario: typed(300),
  outcome: z.enum(OUTCOMES),
  detail: typed(MAX_DETAIL).or(z.literal("")).default(""),
});
export type Result = z.output<typeof result>;

const graded = z.object({ version: datedVersion, results: z.array(result).min(1).max(200) });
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
const runs = z.object({ runs: z.array(run) });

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
const particulars = z.object({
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

const token = z
  .string()
  .trim()
  .regex(/^[!-~]{1,16384}$/, "must be one token, without the word Bearer");

export const probeCredentials = z.object({
  auth: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("none") }),
    z.object({ kind: z.literal("bearer"), token }),
    z.object({
      kind: z.literal("oauth"),
      tokenUrl: webAddress,
      clientId: typed(500),
      clientSecret: typed(2000),
      scope: typed(2000).optional(),
    }),
    z.object({ kind: z.literal("sigv4"), region: typed(40).optional() }),
  ]),
  badTokens: z.partialRecord(z.enum(BAD_TOKENS), token).default({}),
});
export type ProbeCredentials = z.output<typeof probeCredentials>;

export const getProbeTarget = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/probe",
  summary: "Where a probe of this gateway goes, and whether the server has credentials for it",
  permission: "manage",
  params: gatewayParams,
  response: z.object({
    url: z.string().nullable(),
    listed: strings.nullable().describe("Null if the list is not on record, so that the probe takes what it finds"),
    safeTool: safeTool.nullable(),
    serverAuth: z.enum(["none", "bearer", "oauth", "sigv4"]).nullable(),
  }),
});

export const probeGateway = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/probe",
  summary: "Probe the gateway from the server, and record the results",
  permission: "manage",
  params: gatewayParams,
  body: z.object({
    credentials: probeCredentials.optional().describe("Used once. By default, the server's own for this address"),
    safeTool: safeTool.optional(),
  }),
  response: runs,
});

const probeReport = z.object({
  url: webAddress,
  versions: z.array(graded).max(30),
  requests: z
    .array(z.object({ id: typed(256), at: z.int().positive() }))
    .max(1000)
    .describe("As the gateway numbered them, so that they count as no client's"),
  failure: typed(2000).optional().describe("Why it could not be carried out"),
});
export type ProbeReport = z.output<typeof probeReport>;

export const reportProbe = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/probe/report",
  summary: "Record a probe that `erawatch probe` ran on its own machine",
  permission: "manage",
  params: gatewayParams,
  body: probeReport,
  response: runs,
});

const clientTest = z.object({
  id: z.int(),
  state: z.enum(["open", "expired", "finished"]),
  path: z.string().nullable().describe("Of the MCP address; shown to whoever opened it, while it is open"),
  supportedVersions: strings,
  expiresAt: timestamp,
  requests: z.array(
    z.object({
      time: timestamp,
      client: z.string().nullable(),
      method: z.string().nullable(),
      tool: z.string().nullable(),
      version: z.string(),
      header: z.string().nullable(),
      metaVersion: z.string().nullable(),
      status: z.int().nullable(),
      code: z.int().nullable(),
    }),
  ),
  clients: z.array(
    z.object({
      name: z.string().nullable(),
      build: z.string().nullable(),
      summary: z.string(),
      extensions: strings,
      deprecated: strings,
      grades: z.array(graded.extend({ status: z.enum(STATUSES) })),
    }),
  ),
  runs: z.array(run).describe("What was recorded when it was finished"),
});
export type ClientTest = z.output<typeof clientTest>;

export const openClientTest = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/client-tests",
  summary: "Open a short-lived MCP address that serves a version list, and grades whichever client calls it",
  permission: "manage",
  params: gatewayParams,
  body: z.object({
    supportedVersions: versionList,
    client: particulars.shape.client.describe("Whose evidence it is, if not that of the name that the client sends"),
    minutes: z.int().min(1).max(240).default(30),
  }),
  response: clientTest,
});

const testParams = z.object({ testId: numericId });

export const getClientTest = contract({
  method: "GET",
  path: "/api/v1/client-tests/{testId}",
  summary: "What a client test has seen so far, and its grades",
  permission: "read",
  params: testParams,
  response: clientTest,
});

export const finishClientTest = contract({
  method: "POST",
  path: "/api/v1/client-tests/{testId}/finish",
  summary: "Close a client test's address, and record its grades as evidence",
  permission: "manage",
  params: testParams,
  body: z.object({
    note: particulars.shape.note,
    failure: typed(500).optional().describe("What went wrong on the client's side, which no pass survives"),
  }),
  response: clientTest,
});

export const callClientTest = contract({
  method: "POST",
  path: "/api/v1/client-tests/mcp/{secret}",
  summary: "The MCP endpoint of a client test",
  permission: "public",
  params: z.object({ secret: typed(100) }),
  body: "bytes",
  response: "application/json",
});
