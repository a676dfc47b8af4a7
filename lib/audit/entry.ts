import { sha256 } from "@/lib/base/digest";

export const GENESIS: string = "0".repeat(64);

export interface Link {
  sequence: number;
  previousHash: string;
  hash: string;
}

export interface Entry extends Link {
  at: string;
  actorId: string;
  actorName: string;
  action: string;
  subject: string;
  /** JSON, as the exact text that was hashed. */
  detail: string;
}

export const hashEntry = (entry: Omit<Entry, "hash">): string =>
  sha256(
    JSON.stringify([
      entry.previousHash,
      entry.sequence,
      entry.at,
      entry.actorId,
      entry.actorName,
      entry.action,
      entry.subject,
      entry.detail,
    ]),
  );

/** Follows a stretch of the chain, in the database or in a bundle. */
export class ChainCheck {
  entries = 0;
  brokenAt: number | null = null;

  /** @param last The link before the stretch. Without it, the first entry is taken at its word. */
  constructor(public last?: Pick<Link, "sequence" | "hash">) {}

  /** A bare link stands for an entry that a bundle leaves out. */
  add(entry: Entry | Link): void {
    if (this.brokenAt !== null) return;
    const { sequence, hash } = this.last ?? { sequence: entry.sequence - 1, hash: entry.previousHash };
    const follows = entry.sequence === sequence + 1 && entry.previousHash === hash;
    if (follows && (!("action" in entry) || entry.hash === hashEntry(entry))) {
      this.last = entry;
      this.entries++;
    } else this.brokenAt = sequence + 1;
  }
}
