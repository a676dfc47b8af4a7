import { sha256 } from "@/lib/base/digest";
import { lock, prisma, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import type { AuditEntry } from "@/lib/generated/prisma/client";

/** Who did something. A token acts as its owner. */
export interface Actor {
  id: string;
  name: string;
}

export const SYSTEM: Actor = { id: "system", name: "Erawatch" };

export type Audit = (action: string, subject: string, detail?: object) => void;

const GENESIS = "0".repeat(64);

export const hashEntry = (entry: Omit<AuditEntry, "hash">): string =>
  sha256(
    JSON.stringify([
      entry.previousHash,
      entry.sequence,
      entry.at.toISOString(),
      entry.actorId,
      entry.actorName,
      entry.action,
      entry.subject,
      entry.detail,
    ]),
  );

/**
 * The one shape of a write: the change and its audit entries commit together or not at all.
 * The chain's lock is taken first, so writes also see each other's results.
 */
export function audited<Result>(
  actor: Actor,
  write: (tx: Transaction, audit: Audit) => Promise<Result>,
): Promise<Result> {
  return prisma().$transaction(
    async (tx) => {
      await lock(tx, LOCKS.audit);
      const deeds: Pick<AuditEntry, "action" | "subject" | "detail">[] = [];
      const result = await write(tx, (action, subject, detail = {}) => {
        deeds.push({ action, subject, detail: JSON.stringify(detail) });
      });
      let previous = await tx.auditEntry.findFirst({ orderBy: { sequence: "desc" } });
      for (const deed of deeds) {
        const link = { sequence: (previous?.sequence ?? 0) + 1, previousHash: previous?.hash ?? GENESIS };
        const entry = { ...deed, ...link, at: new Date(), actorId: actor.id, actorName: actor.name };
        previous = await tx.auditEntry.create({ data: { ...entry, hash: hashEntry(entry) } });
      }
      return result;
    },
    { maxWait: 60_000, timeout: 60_000 },
  );
}

export async function checkChain(): Promise<{ entries: number; head: string; brokenAt: number | null }> {
  let head = GENESIS;
  let entries = 0;
  for (;;) {
    const page = await prisma().auditEntry.findMany({
      where: { sequence: { gt: entries } },
      orderBy: { sequence: "asc" },
      take: 5000,
    });
    if (page.length === 0) return { entries, head, brokenAt: null };
    for (const entry of page) {
      const intact = entry.sequence === entries + 1 && entry.previousHash === head && entry.hash === hashEntry(entry);
      if (!intact) return { entries, head, brokenAt: entries + 1 };
      head = entry.hash;
      entries++;
    }
  }
}
