import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range, SECOND } from "@/lib/base/time";
import { lengthOf } from "../slices/tiling";
import type { Dimension, Kinds } from "./dimensions";
import { type Cell, type Packed, pack, unpack } from "./tally";

/** Whole buckets of one length. */
export interface Span extends Range {
  grain: number;
}

/** One dimension's counts for a node of the tree of time. */
export interface Bucket<Name extends Dimension = Dimension> extends Range {
  dimension: Name;
  cells: Cell<Kinds[Name]>[];
}

export const spanOfNode = (node: Range): Span => ({ from: node.from, to: node.to, grain: lengthOf(node) });

const IN_SPANS = (columns: string): string =>
  `SELECT r.* FROM unnest($3::int[], $4::timestamptz[], $5::timestamptz[]) span(seconds, first, after), LATERAL (
     SELECT ${columns} FROM rollup
     WHERE gateway_key = $1 AND dimension = ANY($2) AND seconds = span.seconds AND start >= span.first AND start < span.after
     OFFSET 0) r`;

const parametersOf = (gatewayKey: number, dimensions: Dimension[], spans: Span[]): unknown[] => [
  gatewayKey,
  dimensions,
  spans.map(({ grain }) => grain / SECOND),
  spans.map(({ from }) => iso(from)),
  spans.map(({ to }) => iso(to)),
];

export interface PackedBucket<Name extends Dimension = Dimension> extends Range {
  dimension: Name;
  packed: Packed<Kinds[Name]>;
}

export async function readPacked<Name extends Dimension>(
  sql: Sql,
  gatewayKey: number,
  dimensions: Name[],
  spans: Span[],
): Promise<PackedBucket<Name>[]> {
  if (spans.length === 0) return [];
  const columns = `dimension, start AS "from", start + seconds * interval '1 second' AS "to", cells AS packed`;
  return query(sql, IN_SPANS(columns), parametersOf(gatewayKey, dimensions, spans));
}

export async function readBuckets<Name extends Dimension>(
  sql: Sql,
  gatewayKey: number,
  dimensions: Name[],
  spans: Span[],
): Promise<Bucket<Name>[]> {
  const buckets = await readPacked(sql, gatewayKey, dimensions, spans);
  return buckets.map(({ dimension, from, to, packed }) => ({ dimension, from, to, cells: unpack(packed, from) }));
}

export async function replaceBuckets(
  sql: Sql,
  gatewayKey: number,
  dimensions: Dimension[],
  spans: Span[],
  buckets: Bucket[],
): Promise<void> {
  await sql.query(
    `DELETE FROM rollup WHERE ctid = ANY(ARRAY(${IN_SPANS("ctid")}))`,
    parametersOf(gatewayKey, dimensions, spans),
  );
  const rows = buckets.filter(({ cells }) => cells.length > 0);
  if (rows.length === 0) return;
  // As lines of one text, which the database only has to split, where it would parse nested JSON three times over.
  await sql.query(
    `INSERT INTO rollup (gateway_key, dimension, seconds, start, cells)
     SELECT $1, * FROM unnest($2::text[], $3::int[], $4::timestamptz[], string_to_array($5, E'\\n')::json[])`,
    [
      gatewayKey,
      rows.map(({ dimension }) => dimension),
      rows.map((bucket) => lengthOf(bucket) / SECOND),
      rows.map(({ from }) => iso(from)),
      rows.map(({ from, cells }) => JSON.stringify(pack(cells, from))).join("\n"),
    ],
  );
}

/** From a gateway's first record to its last, which is included. Rollups outlive the requests. */
export async function extentOf(sql: Sql, gatewayKey: number): Promise<{ first: number; last: number } | undefined> {
  const hours = "SELECT start, cells FROM rollup WHERE gateway_key = $1 AND dimension = 'source' AND seconds = 3600";
  const ends = await query<{ start: number; cells: Packed<unknown> }>(
    sql,
    `(${hours} ORDER BY start LIMIT 1) UNION ALL (${hours} ORDER BY start DESC LIMIT 1)`,
    [gatewayKey],
  );
  const moments = ends.flatMap(({ start, cells }) => unpack(cells, start)).flatMap(({ first, last }) => [first, last]);
  return moments.length === 0 ? undefined : { first: Math.min(...moments), last: Math.max(...moments) };
}
