import { query, type Sql } from "@/lib/base/sql";
import { HOUR, iso, type Range } from "@/lib/base/time";
import type { Dimension, Kinds } from "./dimensions";
import { type Cell, type Packed, pack, unpack } from "./tally";

/** Whole buckets of one length. */
export interface Span extends Range {
  grain: number;
}

export interface Bucket<Name extends Dimension = Dimension> {
  dimension: Name;
  start: number;
  cells: Cell<Kinds[Name]>[];
}

export async function readBuckets<Name extends Dimension>(
  sql: Sql,
  gatewayKey: number,
  dimensions: Name[],
  spans: Span[],
): Promise<Bucket<Name>[]> {
  const rows = await query<{ dimension: Name; start: number; cells: Packed<Kinds[Name]> }>(
    sql,
    `SELECT r.* FROM unnest($3::smallint[], $4::timestamptz[], $5::timestamptz[]) span(hours, first, after), LATERAL (
       SELECT dimension, start, cells FROM rollup
       WHERE gateway_key = $1 AND dimension = ANY($2) AND hours = span.hours AND start >= span.first AND start < span.after
       OFFSET 0) r`,
    [
      gatewayKey,
      dimensions,
      spans.map(({ grain }) => grain / HOUR),
      spans.map(({ from }) => iso(from)),
      spans.map(({ to }) => iso(to)),
    ],
  );
  return rows.map(({ dimension, start, cells }) => ({ dimension, start, cells: unpack(cells, start) }));
}

export async function replaceBuckets(
  sql: Sql,
  gatewayKey: number,
  dimensions: Dimension[],
  span: Span,
  buckets: Bucket[],
): Promise<void> {
  const hours = span.grain / HOUR;
  await sql.query(
    "DELETE FROM rollup WHERE gateway_key = $1 AND dimension = ANY($2) AND hours = $3 AND start >= $4 AND start < $5",
    [gatewayKey, dimensions, hours, iso(span.from), iso(span.to)],
  );
  const rows = buckets
    .filter(({ cells }) => cells.length > 0)
    .map(({ dimension, start, cells }) => ({ dimension, start: iso(start), cells: pack(cells, start) }));
  await sql.query(
    `INSERT INTO rollup (gateway_key, hours, dimension, start, cells)
     SELECT $1, $2, * FROM json_to_recordset($3) row(dimension text, start timestamptz, cells json)`,
    [gatewayKey, hours, JSON.stringify(rows)],
  );
}
