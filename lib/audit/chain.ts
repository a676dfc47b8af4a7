import { lock, prisma, type Transaction } from "@/lib/base/prisma";
import { LOCKS } from "@/lib/base/sql";
import type { AuditEntry } from "@/lib/generated/prisma/client";
import { GENESIS, hashEntry, type Link } from "./entry";

/** Who did something. A token acts as its owner. */
export interface Actor {
  id: string;
  name: string;
}

export const SYSTEM: Actor = { id: "system", name: "Erawatch" };

export type Audit = (action: string, subject: string, detail?: object) => void;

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
      let previous: Link | null = await tx.auditEntry.findFirst({
        select: { sequence: true, previousHash: true, hash: true },
        orderBy: { sequence: "desc" },
      });
      const entries = deeds.map((deed) => {
        const link = { sequence: (previous?.sequence ?? 0) + 1, previousHash: previous?.hash ?? GENESIS };
        const entry = { ...deed, ...link, at: new Date().toISOString(), actorId: actor.id, actorName: actor.name };
        previous = { ...link, hash: hashEntry(entry) };
        return { ...entry, ...previous };
      });
      await tx.auditEntry.createMany({ data: entries });
      return result;
    },
    { maxWait: 60_000, timeout: 60_000 },
  );
}
