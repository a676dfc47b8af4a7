import { z } from "zod";
import { contract, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { client, clientParams, labelName } from "@/lib/clients/schemas";
import { gateway, gatewayParams } from "@/lib/gateways/schemas";
import { SIGNALS, SOURCE_NAMES } from "./source-kinds";
import { BASES, CLIENT_GROUPS, FAULTS, FINDING_KINDS, REFUSALS, ROLES } from "./vocabulary";

const count = z.int();
const byVersion = z.record(z.string(), count);

export const rangeQuery = z.object({
  from: instant.optional().describe("Included; 30 days before `to` by default"),
  to: instant.optional().describe("Not included; the end of the current hour by default"),
});

const name = typed(120).or(z.literal(""));
export const filterQuery = rangeQuery.extend({
  client: numericId.optional(),
  label: typed(140)
    .regex(/^[^=]+=/, "must be name=value")
    .optional()
    .describe("name=value; `team=` means no team"),
  build: name.optional(),
  method: name.optional(),
  tool: name.optional(),
});

const figures = z.object({
  requests: count,
  codeVisible: count.describe("Requests from a source that shows error codes: the denominator of their rates"),
  messageVisible: count.describe("The same for error messages, by which other version refusals are told"),
  workingCalls: byVersion,
  handshakes: byVersion.describe("Successful handshakes and discoveries"),
  errors: z.partialRecord(z.enum(REFUSALS), count),
  faults: z.partialRecord(
    z.enum(FAULTS),
    z.object({ count, followed: count.describe("Those whose sender is known"), recovered: count }),
  ),
  findings: z.partialRecord(z.enum(FINDING_KINDS), count).describe("Connections, counted at their opening"),
});
export type Figures = z.infer<typeof figures>;

const clientRow = client.extend({
  ...figures.shape,
  group: z.enum(CLIENT_GROUPS),
  groupFromEvidence: z.boolean().optional().describe("Test evidence, and not traffic alone, put it in that group"),
  builds: z.array(z.string()).describe("Latest first, at most 10"),
  lastNegotiated: z.string().nullable(),
  lastSeen: timestamp,
  lastFindingAt: z.partialRecord(z.enum(FINDING_KINDS), timestamp),
  lastWorkedAt: timestamp.nullable(),
});
export type ClientRow = z.infer<typeof clientRow>;

const coverage = z
  .record(z.enum(SIGNALS), z.number())
  .describe("The share of requests for which each signal is visible");

const summary = figures.extend({
  from: timestamp,
  to: timestamp,
  clients: z.array(clientRow).describe("Busiest first, at most 1,000"),
  moreClients: z
    .array(clientRow)
    .describe("Past those, the ones that were blocked, downgraded or omitted the header; at most 1,000"),
  clientCounts: z.record(z.enum(["all", ...CLIENT_GROUPS, ...FINDING_KINDS]), count),
  modernByEvidence: count.optional().describe("Those among clientCounts.modern that only evidence puts there"),
  withoutFindings: z.boolean().describe("Under a method or tool filter, since a connection has neither"),
  versions: z.array(z.object({ version: z.string(), clients: count, lastUsedAt: timestamp })),
  coverage,
});
export type Summary = z.infer<typeof summary>;

export const getSummary = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/summary",
  summary: "Totals and one row per client",
  permission: "read",
  params: gatewayParams,
  query: filterQuery,
  response: summary,
});

const point = figures.extend({
  start: timestamp,
  hasData: z.boolean().describe("The gateway has records here, whatever the filters: so no requests means zero"),
  clients: byVersion.describe("Each client once, under the oldest version that it used"),
});
export type Point = z.infer<typeof point>;

export const getSeries = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/series",
  summary: "The same figures over time",
  permission: "read",
  params: gatewayParams,
  query: filterQuery,
  response: z.object({ stepHours: count, points: z.array(point) }),
});

export const BREAKDOWNS = ["client", "build", "method", "tool", "label"] as const;

const breakdownRow = figures.extend({
  title: z.string(),
  filter: filterQuery.omit({ from: true, to: true }).nullable().describe("Selects this row; null for the rest"),
});
export type BreakdownRow = z.infer<typeof breakdownRow>;

export const getBreakdown = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/breakdown",
  summary: "The same figures by client, build, method, tool or label",
  permission: "read",
  params: gatewayParams,
  query: filterQuery.extend({
    by: z.enum(BREAKDOWNS),
    labelName: labelName.default("team"),
    rank: z.enum(["requests", "faults"]).default("requests"),
  }),
  response: z.object({ rows: z.array(breakdownRow).describe("At most 200, and one for the rest") }),
});

export const getAuthFailures = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/auth-failures",
  summary: "Authorisation failures by cause and issuer",
  permission: "read",
  params: gatewayParams,
  query: filterQuery.pick({ from: true, to: true, client: true, label: true }),
  response: z.object({
    rows: z.array(
      z.object({ cause: z.string(), issuer: z.string().nullable(), count, clients: count, lastAt: timestamp }),
    ),
  }),
});

const seen = { firstSeen: timestamp, lastSeen: timestamp };
const share = z.object({ name: z.string(), requests: count, workingCalls: byVersion, handshakes: byVersion, ...seen });
export type Share = z.infer<typeof share>;

const diagnosis = z.object({
  finding: z.enum(FINDING_KINDS).nullable(),
  connections: count,
  lastAt: timestamp.nullable(),
  title: z.string(),
  cause: z.string(),
  fix: z.string(),
});
export type Diagnosis = z.infer<typeof diagnosis>;

export const getClientActivity = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/clients/{clientId}",
  summary: "A client's builds, callers and features on one gateway, with likely causes of its findings",
  permission: "read",
  params: gatewayParams.extend(clientParams.shape),
  query: rangeQuery,
  response: z.object({
    builds: z.array(share),
    callers: z.array(share).describe("Busiest first, at most 200"),
    callerCount: count,
    extensions: z.array(z.string()),
    deprecated: z.array(
      z.object({ title: z.string(), earliestRemoval: z.string(), instead: z.string(), lastSeen: timestamp }),
    ),
    wrappers: z.array(z.string()),
    userAgents: z.array(z.string()),
    diagnoses: z.array(diagnosis),
  }),
});

const connection = z.object({
  id: z.int(),
  openedAt: timestamp,
  lastAt: timestamp,
  caller: z.string().nullable(),
  build: z.string().nullable(),
  asked: z.string().nullable(),
  negotiated: z.string().nullable(),
  findings: z.array(z.enum(FINDING_KINDS)),
  story: z.array(z.object({ text: z.string(), failed: z.boolean() })),
});
export type ConnectionRow = z.infer<typeof connection>;

export const listConnections = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/clients/{clientId}/connections",
  summary: "A client's latest connections",
  permission: "read",
  params: gatewayParams.extend(clientParams.shape),
  query: rangeQuery.extend({ finding: z.enum(FINDING_KINDS).optional(), limit: numericId.max(500).default(20) }),
  response: z.object({ connections: z.array(connection) }),
});

const request = z.object({
  id: z.string(),
  time: timestamp,
  traceId: z.string().nullable(),
  durationMs: z.int().nullable(),
  client: client.pick({ id: true, name: true, caller: true }),
  caller: z.string().nullable(),
  build: z.string().nullable(),
  connectionId: z.int().nullable(),
  method: z.string().nullable(),
  tool: z.string().nullable(),
  status: z.int().nullable(),
  code: z.int().nullable(),
  version: z.string(),
  basis: z.enum(BASES),
  why: z.string(),
  role: z.enum(ROLES),
  fault: z.enum(FAULTS).nullable(),
  recovered: z.boolean().nullable(),
  answerSeen: z.boolean(),
  sources: z.array(z.enum(SOURCE_NAMES)),
});
export type RequestRow = z.infer<typeof request>;

export const FAULT_FILTERS = [...FAULTS, "blocking"] as const;

export const listRequests = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/requests",
  summary: "Requests, newest first",
  permission: "read",
  params: gatewayParams,
  query: filterQuery.extend({
    id: typed(256).optional().describe("A request id or trace id; the other filters and the range are then ignored"),
    version: name.optional(),
    role: z.enum(ROLES).optional(),
    fault: z.enum(FAULT_FILTERS).optional().describe("`blocking` is -32020, -32022 or another refusal of the version"),
    cause: typed(40).optional().describe("Of an authorisation failure"),
    issuer: typed(2000).or(z.literal("")).optional().describe("Of the token; empty where none is logged"),
    connection: z.coerce.number<number>().int().optional(),
    cursor: typed(300)
      .regex(/^\d{1,13}_/)
      .optional(),
    limit: numericId.max(1000).default(50),
  }),
  response: z.object({
    requests: z.array(request),
    nextCursor: z.string().nullable(),
    keptFrom: timestamp.nullable().describe("Earlier requests are past retention, and only their figures are left"),
  }),
});

export const getTrace = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/traces/{traceId}",
  summary: "The requests of a trace, in order",
  permission: "read",
  params: gatewayParams.extend({ traceId: typed(100) }),
  response: z.object({
    total: count,
    requests: z.array(
      request.extend({ mayRepeat: z.string().nullable().describe("An earlier tools/call with no recorded answer") }),
    ),
  }),
});

export const getSources = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/sources",
  summary: "What each kind of source has delivered, and the gaps",
  permission: "read",
  params: gatewayParams,
  query: rangeQuery,
  response: z.object({
    sources: z.array(
      z.object({
        name: z.enum(SOURCE_NAMES),
        requests: count,
        sees: z
          .array(z.enum(SIGNALS))
          .describe("What its requests in the range showed, or else what the kind always shows"),
        joined: count.describe("Requests that another source has too"),
        ignored: count.describe("Records that joined nothing and do not count"),
        lastAt: timestamp.nullable(),
        stretches: z.array(z.object({ from: timestamp, to: timestamp })),
      }),
    ),
    gaps: z
      .array(z.object({ from: timestamp, to: timestamp }))
      .describe("Longer than the gateway's quietHours, and vouched for by no source"),
    coverage,
  }),
});

const gatewayStatus = gateway.extend({ firstAt: timestamp.nullable(), lastAt: timestamp.nullable() });
export type GatewayStatus = z.infer<typeof gatewayStatus>;

export const getGateway = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}",
  summary: "A gateway, its version history and the extent of its data",
  permission: "read",
  params: gatewayParams,
  response: gatewayStatus,
});

export const listGateways = contract({
  method: "GET",
  path: "/api/v1/gateways",
  summary: "All gateways",
  permission: "read",
  response: z.object({ gateways: z.array(gatewayStatus) }),
});
