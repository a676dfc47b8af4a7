import { z } from "zod";
import { contract, numericId, timestamp, typed } from "@/lib/base/contract";

export const listAudit = contract({
  method: "GET",
  path: "/api/v1/audit",
  summary: "List audit entries, newest first",
  permission: "read",
  query: z.object({ subject: typed(200).optional(), before: numericId.optional() }),
  response: z.object({
    entries: z.array(
      z.object({
        sequence: z.int(),
        at: timestamp,
        actorId: z.string(),
        actorName: z.string(),
        action: z.string(),
        subject: z.string(),
        detail: z.record(z.string(), z.unknown()),
        hash: z.string(),
      }),
    ),
  }),
});

export const checkAudit = contract({
  method: "GET",
  path: "/api/v1/audit/check",
  summary: "Recompute the audit log's hash chain",
  permission: "read",
  response: z.object({ entries: z.int(), head: z.string(), brokenAt: z.int().nullable() }),
});
