import { chunks, gather, itemAt } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso } from "@/lib/base/time";
import type { Sighting } from "../sighting";
import { toColumns } from "./codec";
import { type BlockHead, HEAD, headOf, idsOf } from "./head";
import type { Columns } from "./schemas";
import { fromStoredColumns } from "./stored-columns";

/* What has been received and not yet folded. It is read once, so it stays one text that the database never parses. */

const SORTED_BLOCK_SIZE = 2500;

export async function insertUnfolded(sql: Sql, gatewayKey: number, columns: Columns): Promise<BlockHead> {
  const { size, firstAt, lastAt } = headOf(columns);
  const heads = await query<BlockHead>(
    sql,
    `INSERT INTO unfolded_block (gateway_key, size, first_at, last_at, columns) VALUES ($1, $2, $3, $4, $5) RETURNING ${HEAD}`,
    [gatewayKey, size, iso(firstAt), iso(lastAt), JSON.stringify(columns)],
  );
  return itemAt(heads, 0);
}

/** Stores them in order of time, so that each block reaches few slices. */
export async function insertSorted(sql: Sql, gatewayKey: number, sightings: Sighting[]): Promise<BlockHead[]> {
  const byHour = Map.groupBy(
    sightings.toSorted((a, b) => a.time - b.time),
    ({ time }) => hourOf(time),
  );
  const heads: BlockHead[] = [];
  for (const block of [...byHour.values()].flatMap((ofHour) => chunks(ofHour, SORTED_BLOCK_SIZE)))
    heads.push(await insertUnfolded(sql, gatewayKey, toColumns(block)));
  return heads;
}

export const unfoldedBlocks = (sql: Sql, gatewayKey: number): Promise<BlockHead[]> =>
  query(sql, `SELECT ${HEAD} FROM unfolded_block WHERE gateway_key = $1`, [gatewayKey]);

export async function readUnfolded(sql: Sql, blocks: BlockHead[]): Promise<Sighting[]> {
  const text = "SELECT columns FROM unfolded_block WHERE id = ANY($1) ORDER BY id";
  const rows = await query<{ columns: string }>(sql, text, [idsOf(blocks)]);
  return gather(rows, ({ columns }) => fromStoredColumns(JSON.parse(columns)));
}

export async function deleteUnfolded(sql: Sql, blocks: BlockHead[]): Promise<void> {
  await sql.query("DELETE FROM unfolded_block WHERE id = ANY($1)", [idsOf(blocks)]);
}
