import { itemAt } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { pool, query } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { ChainCheck, type Entry, GENESIS } from "./entry";
import type { checkAudit, listAudit } from "./schemas";

const PAGE_ENTRIES = 2000;
/** An approval holds its whole verdict, so a page is cut by size too. */
const PAGE_BYTES = 8 * 1024 * 1024;

const COLUMNS = `sequence, to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at, actor_id AS "actorId", actor_name AS "actorName",
  action, subject, detail, previous_hash AS "previousHash", hash`;

/** The entries from one number to another, both included, a page at a time. */
export async function* entriesBetween(first: number, last: number): AsyncGenerator<Entry[]> {
  for (let next = first; next <= last;) {
    const page = await query<Entry>(
      pool(),
      `SELECT ${COLUMNS} FROM (
         SELECT *, sum(octet_length(detail)) OVER (ORDER BY sequence) - octet_length(detail) AS before
         FROM audit_entry WHERE sequence BETWEEN $1 AND $2 ORDER BY sequence LIMIT $3) page
       WHERE before < $4 ORDER BY sequence`,
      [next, last, PAGE_ENTRIES, PAGE_BYTES],
    );
    if (page.length > 0) yield page;
    next = (page.at(-1)?.sequence ?? last) + 1;
  }
}

export async function checkChain(): Promise<Reply<typeof checkAudit>> {
  const check = new ChainCheck({ sequence: 0, hash: GENESIS });
  for await (const page of entriesBetween(1, 2 ** 31 - 1)) for (const entry of page) check.add(entry);
  return { entries: check.entries, head: check.last?.hash ?? GENESIS, brokenAt: check.brokenAt };
}

/** The numbers of a period's first and last entry. Both are 0 if it has none. */
export async function stretchOf({ from, to }: Range): Promise<{ first: number; last: number }> {
  const text =
    "SELECT coalesce(min(sequence), 0) AS first, coalesce(max(sequence), 0) AS last FROM audit_entry WHERE at >= $1 AND at < $2";
  return itemAt(await query<{ first: number; last: number }>(pool(), text, [iso(from), iso(to)]), 0);
}

export async function listEntries(filter: Parsed<typeof listAudit>["query"]): Promise<Reply<typeof listAudit>> {
  const { subject, action, actor, search, from, to, before, limit } = filter;
  const entries = await query<Entry>(
    pool(),
    `SELECT ${COLUMNS} FROM audit_entry e
     WHERE ($1::text IS NULL OR subject = $1) AND ($2::text IS NULL OR action = $2 OR starts_with(action, $2 || '.'))
       AND ($3::text IS NULL OR strpos(lower(actor_name), lower($3)) > 0)
       AND ($4::text IS NULL OR strpos(lower(concat_ws(' ', action, subject, detail)), lower($4)) > 0)
       AND ($5::timestamptz IS NULL OR e.at >= $5) AND ($6::timestamptz IS NULL OR e.at < $6) AND ($7::int IS NULL OR sequence < $7)
     ORDER BY sequence DESC LIMIT $8`,
    [
      subject,
      action,
      actor,
      search,
      ...[from, to].map((time) => (time === undefined ? null : iso(time))),
      before,
      limit,
    ],
  );
  return { entries: entries.map((entry) => ({ ...entry, detail: JSON.parse(entry.detail) })) };
}

export const entriesOfSubjects = (subjects: string[]): Promise<Entry[]> =>
  query(pool(), `SELECT ${COLUMNS} FROM audit_entry WHERE subject = ANY($1) ORDER BY sequence`, [subjects]);
