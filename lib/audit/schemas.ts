import { z } from "zod";
import { contract, instant, numericId, timestamp, typed } from "@/lib/base/contract";

export const listAudit = contract({
  method: "GET",
  path: "/api/v1/audit",
  summary: "List audit entries, newest first",
  permission: "read",
  query: z.object({
    subject: typed(200).optional().describe("Such as change:3"),
    action: typed(100).optional().describe("Such as change.override, or change for all of that kind"),
    actor: typed(100).optional().describe("Part of a name"),
    search: typed(200).optional().describe("Text in the action, subject or detail"),
    from: instant.optional(),
    to: instant.optional(),
    before: numericId.optional().describe("An entry's number, to page on from"),
    limit: numericId.max(1000).default(200),
  }),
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
        previousHash: z.string(),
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

export const getSigningKey = contract({
  method: "GET",
  path: "/api/v1/signing-key",
  summary: "The public key that verifies audit bundles, as PEM",
  permission: "read",
  response: "application/x-pem-file",
});

export const adoptSigningKey = contract({
  method: "POST",
  path: "/api/v1/signing-key",
  summary: "Sign with this server's key from now on, making one if it has none",
  permission: "administer",
  response: z.object({ publicKey: z.string() }),
});
