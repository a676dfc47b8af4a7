import type { Parsed, Reply } from "@/lib/base/contract";
import { prisma } from "@/lib/base/prisma";
import type { listAudit } from "./schemas";

export async function listEntries({
  subject,
  before,
}: Parsed<typeof listAudit>["query"]): Promise<Reply<typeof listAudit>> {
  const entries = await prisma().auditEntry.findMany({
    where: { subject, sequence: { lt: before } },
    omit: { previousHash: true },
    orderBy: { sequence: "desc" },
    take: 200,
  });
  return {
    entries: entries.map((entry) => ({ ...entry, at: entry.at.toISOString(), detail: JSON.parse(entry.detail) })),
  };
}
