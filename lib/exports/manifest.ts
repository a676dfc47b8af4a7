import { z } from "zod";

export const MANIFEST_FILE = "manifest.dsse.json";
export const AUDIT_FILE = "data/audit.jsonl";
export const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const BUNDLE_FORMAT = "urn:erawatch:audit-bundle:1";

/** An in-toto statement whose subjects are the bundle's files, in their order. */
export const manifestSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(
    z.object({ name: z.string(), digest: z.object({ sha256: z.string() }), annotations: z.object({ size: z.int() }) }),
  ),
  predicateType: z.literal(BUNDLE_FORMAT),
  predicate: z.object({
    gateway: z.string(),
    change: z.int().nullable(),
    from: z.string(),
    to: z.string(),
    exportedAt: z.string(),
    exportedBy: z.string(),
    audit: z.object({
      entries: z.int(),
      withheld: z.int(),
      last: z.object({ sequence: z.int(), hash: z.string() }).nullable(),
    }),
  }),
});
export type Manifest = z.infer<typeof manifestSchema>;
