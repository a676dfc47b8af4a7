import { z } from "zod";
import { contract, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { namedClient } from "@/lib/clients/schemas";
import { datedVersion, gatewayParams, versionList } from "@/lib/gateways/schemas";
import { rangeQuery } from "@/lib/traffic/schemas";

const versions = z.array(z.string());
const level = z.enum(["safe", "unknown", "unsafe"]);
export type Level = z.infer<typeof level>;

export type NamedClient = z.infer<typeof namedClient>;

const safeFrom = timestamp.nullable().describe("The earliest time at which this can be settled, if waiting helps");

const affected = namedClient.extend({
  versions,
  builds: z.array(z.string()),
  callers: z.int(),
  lastUsedAt: timestamp,
  recovers: z.boolean().describe("Each build has worked on a remaining version, so reconnecting should do"),
  mustDo: z.string(),
  safeFrom,
});
export type Affected = z.infer<typeof affected>;

const evidenceCell = z
  .object({ client: z.int().optional(), build: z.string().optional(), version: z.string() })
  .describe("Selects a cell of the matrix");

const reason = z.object({
  key: z.string().describe("What a waiver names"),
  level: level.exclude(["safe"]),
  text: z.string(),
  remedy: z.string(),
  safeFrom,
  requests: z
    .object({ client: z.int().optional(), version: z.string().optional() })
    .nullable()
    .describe("Selects its requests"),
  evidence: evidenceCell.optional(),
});
export type Reason = z.infer<typeof reason>;

const verdictSchema = z.object({
  verdict: level,
  from: timestamp,
  to: timestamp,
  added: versions,
  removed: versions,
  breaks: z.array(affected).describe("Every client that uses a removed version and is not excused"),
  disrupted: z.array(affected).describe("Those of them that should recover by reconnecting"),
  moved: z.array(affected),
  tested: z.array(affected.extend({ evidence: z.array(evidenceCell) })).describe("Excused by test evidence"),
  movesUp: z.array(namedClient).describe("Clients that have asked for an added version"),
  mayBeOffered: z
    .array(namedClient)
    .describe("Clients that get counter-offers, and so may be offered an added version"),
  reasons: z.array(reason),
  adjustments: z
    .array(z.string())
    .describe("Merges, settings and self-reported results without which the verdict might be worse"),
  safeFrom,
});
export type Verdict = z.infer<typeof verdictSchema>;

export const checkList = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/check",
  summary: "Say who breaks if the gateway serves this list; changes nothing",
  permission: "read",
  params: gatewayParams,
  body: z.object({
    supportedVersions: versionList,
    from: rangeQuery.shape.from.describe("35 days before `to` by default"),
    to: rangeQuery.shape.to.describe("Now by default"),
  }),
  response: verdictSchema,
});

export const criteriaSchema = z.object({
  watchMinutes: z.number().min(0.05).max(10_080).default(30),
  maxBlockedCallers: z.int().min(0).default(0),
  maxRefusalRise: z.number().min(0).max(100).default(1).describe("In percentage points"),
  autoRollback: z.boolean().default(true),
});
export type Criteria = z.output<typeof criteriaSchema>;

export const waiverSchema = z.object({ key: typed(100), reason: typed(500), expiresAt: timestamp });
export type Waiver = z.infer<typeof waiverSchema>;

const approvalSchema = z.object({
  byId: z.string(),
  byName: z.string(),
  at: timestamp,
  comment: z.string(),
  isOverride: z.boolean(),
  verdict: verdictSchema.describe("Frozen as the approver saw it"),
});

export const watchSchema = z.object({
  result: z.enum(["healthy", "failed", "inconclusive"]).nullable().describe("Null while it runs"),
  text: z.string(),
  blocked: z.array(namedClient.extend({ blockedCaller: z.string() })),
  before: z.object({ requests: z.int(), refused: z.int() }),
  after: z.object({ requests: z.int(), refused: z.int() }),
});
export type Watch = z.infer<typeof watchSchema>;

const CHANGE_STATES = [
  "proposed",
  "approved",
  "scheduled",
  "applying",
  "handedOver",
  "watching",
  "done",
  "failed",
  "rejected",
  "cancelled",
  "stale",
] as const;
export type ChangeState = (typeof CHANGE_STATES)[number];

/** Nothing has been sent to the gateway, so it can be edited or cancelled, and goes stale if the list changes. */
export const PENDING_STATES: ChangeState[] = ["proposed", "approved", "scheduled", "handedOver"];

export const changeSchema = z.object({
  id: z.int(),
  gateway: z.string(),
  state: z.enum(CHANGE_STATES),
  before: versions,
  after: versions,
  reason: z.string(),
  ticket: z.string().nullable(),
  criteria: criteriaSchema,
  waivers: z.array(waiverSchema),
  authorName: z.string(),
  authorIds: z.array(z.string()),
  isUndo: z.boolean(),
  approval: approvalSchema.nullable(),
  applyAt: timestamp.nullable(),
  appliedAt: timestamp.nullable(),
  watch: watchSchema.nullable(),
  probe: z
    .object({ result: z.enum(["passed", "failed", "notRun"]), text: z.string(), runIds: z.array(z.int()) })
    .nullable()
    .describe("Of the endpoint, shortly after it was applied"),
  note: z.string().nullable().describe("Why it stopped, failed or was rejected"),
  alarm: z.array(z.string()).describe("Fields other than the version list that differed afterwards"),
  createdAt: timestamp,
});
export type Change = z.infer<typeof changeSchema>;

/** Without what grows with the number of clients. */
export const listedChange = changeSchema.omit({ waivers: true, approval: true }).extend({ isOverride: z.boolean() });
export type ListedChange = z.infer<typeof listedChange>;

const changeParams = z.object({ changeId: numericId });
const proposal = z.object({
  supportedVersions: versionList,
  reason: typed(2000),
  ticket: typed(200).nullable().default(null),
  criteria: criteriaSchema.prefault({}),
  waivers: z
    .array(waiverSchema.extend({ expiresAt: instant }))
    .max(5000)
    .default([]),
});
export type Proposal = z.output<typeof proposal>;

export const proposeChange = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/changes",
  summary: "Propose a version list",
  permission: "manage",
  params: gatewayParams,
  body: proposal,
  response: changeSchema,
});

export const listChanges = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/changes",
  summary: "List a gateway's latest changes",
  permission: "read",
  params: gatewayParams,
  response: z.object({ changes: z.array(listedChange) }),
});

export const getChange = contract({
  method: "GET",
  path: "/api/v1/changes/{changeId}",
  summary: "Read a change",
  permission: "read",
  params: changeParams,
  response: changeSchema,
});

export const getReview = contract({
  method: "GET",
  path: "/api/v1/changes/{changeId}/review",
  summary: "What an approver needs to see: the verdict as of now, and what it leaves unwaived",
  permission: "read",
  params: changeParams,
  response: z.object({
    verdict: verdictSchema,
    unwaived: z.array(z.string()),
    adding: z.enum(["worked", "refused", "untried"]).describe("How adding a version to this gateway last went"),
    digest: z.string().describe("Binds an approval to what was seen"),
  }),
});

export const getInstructions = contract({
  method: "GET",
  path: "/api/v1/changes/{changeId}/instructions",
  summary: "The exact request that Erawatch sends, or the snippet for whoever manages the gateway",
  permission: "read",
  params: changeParams,
  response: z.object({ title: z.string(), text: z.string() }),
});

export const editChange = contract({
  method: "PATCH",
  path: "/api/v1/changes/{changeId}",
  summary: "Replace a pending change's proposal, which withdraws its approval",
  permission: "manage",
  params: changeParams,
  body: proposal,
  response: changeSchema,
});

export const approveChange = contract({
  method: "POST",
  path: "/api/v1/changes/{changeId}/approve",
  summary: "Approve someone else's change; or, as an admin, override the review",
  permission: "approve",
  params: changeParams,
  body: z.object({
    digest: z.string().max(100),
    comment: typed(2000),
    acknowledgeRemoval: z.boolean().default(false).describe("AWS may refuse to add a removed version back"),
    override: z.boolean().default(false),
  }),
  response: changeSchema,
});

export const rejectChange = contract({
  method: "POST",
  path: "/api/v1/changes/{changeId}/reject",
  summary: "Reject someone else's change",
  permission: "approve",
  params: changeParams,
  body: z.object({ comment: typed(2000) }),
  response: changeSchema,
});

export const cancelChange = contract({
  method: "POST",
  path: "/api/v1/changes/{changeId}/cancel",
  summary: "Withdraw a pending change",
  permission: "manage",
  params: changeParams,
  response: changeSchema,
});

export const applyChange = contract({
  method: "POST",
  path: "/api/v1/changes/{changeId}/apply",
  summary: "Apply an approved change now or at a set time",
  permission: "manage",
  params: changeParams,
  body: z.object({ at: instant.optional() }),
  response: changeSchema,
});

const revision = z.object({
  id: z.int(),
  since: timestamp,
  supportedVersions: versions.describe("Empty where AWS serves a default that it does not name"),
  origin: z.enum(["declared", "connected", "change", "drift"]),
  by: z.string().nullable().describe("Null for drift until CloudTrail's UpdateGateway event is ingested"),
  why: z.string().nullable(),
  changeId: z.int().nullable(),
  rollback: z
    .enum(["oneStep", "review"])
    .nullable()
    .describe("What going back to it takes; null if it is the current list"),
});
export type RevisionRow = z.infer<typeof revision>;

export const listRevisions = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/revisions",
  summary: "Every version list that the gateway has had, newest first",
  permission: "read",
  params: gatewayParams,
  response: z.object({ revisions: z.array(revision) }),
});

export const rollBack = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/rollback",
  summary: "Go back to a revision's list: at once where one person may, else as a proposal",
  permission: "manage",
  params: gatewayParams,
  body: z.object({ revisionId: numericId, reason: typed(2000) }),
  response: changeSchema,
});

export const getGuide = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/guide",
  summary: "The stage that a gateway's migration is at, and whether each version can be retired",
  permission: "read",
  params: gatewayParams,
  response: z.object({
    stages: z.array(
      z.object({
        title: z.string(),
        isDone: z.boolean(),
        text: z.string(),
        path: z.string().describe("The screen for its next step"),
        params: z.record(z.string(), z.string().optional()).optional().describe("That screen's query"),
      }),
    ),
    versions: z.array(z.object({ version: z.string(), verdict: level, breaks: z.int(), safeFrom })),
  }),
});

const retiring = verdictSchema.pick({ verdict: true, safeFrom: true, breaks: true }).extend({
  id: z.string(),
  movedClients: z.int(),
  otherDoubts: z.int().describe("The verdict's reasons beyond `breaks`"),
});
export type Retiring = z.infer<typeof retiring>;

export const getRetirement = contract({
  method: "GET",
  path: "/api/v1/retirement",
  summary: "For a version to be retired, the verdict on each gateway that serves it",
  permission: "read",
  query: z.object({ version: datedVersion }),
  response: z.object({ gateways: z.array(retiring) }),
});
