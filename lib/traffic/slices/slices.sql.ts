import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso, type Range, SECOND } from "@/lib/base/time";
import { hash32 } from "../hash";
import { lengthOf, type Slice, Tiling } from "./tiling";

/** A failed request that no call of its own slice healed: what it waits for, since when, and whether that came. */
export type OpenFailure = [retry: number, time: number, recovered: boolean];

/** By the standing of their sources: the first and the last moment of a slice's requests. */
export type Extents = (Range | null)[];

/** What the slices within five minutes need to know of this one. */
export interface Fringe {
  extents: Extents;
  failures: OpenFailure[];
}

export type Neighbour = Fringe & Range;

/** For each token, session or caller that was looked up: how old a connection under it may be and still matter. */
export type Leans = Map<string, number>;

export interface FoldedSlice extends Slice {
  fringe: Fringe;
  leans: Leans;
}

const END = "start + seconds * interval '1 second'";
const BOUNDS = `start AS "from", ${END} AS "to"`;

/** Knows the slices of the range, which includes its end, or else the first `limit` of them. */
export async function tilingOf(sql: Sql, gatewayKey: number, { from, to }: Range, limit?: number): Promise<Tiling> {
  const select = `SELECT ${BOUNDS}, size FROM slice WHERE gateway_key = $1`;
  return new Tiling(
    await query<Slice>(
      sql,
      `(${select} AND start <= $2 ORDER BY start DESC LIMIT 1)
       UNION ALL ((${select} AND start > $2 AND start <= $3 ORDER BY start LIMIT $4)
                  UNION ALL (${select} AND start > $3 ORDER BY start LIMIT 1) ORDER BY 1 LIMIT $4)
       ORDER BY 1`,
      [gatewayKey, iso(from), iso(to), limit],
    ),
  );
}

export const sliceAt = async (sql: Sql, gatewayKey: number, time: number): Promise<Slice> =>
  (await tilingOf(sql, gatewayKey, { from: time, to: time })).sliceAt(time);

/** The slices outside the range that come within `reach` of it. */
export async function neighboursOf(
  sql: Sql,
  gatewayKey: number,
  { from, to }: Range,
  reach: number,
): Promise<Neighbour[]> {
  const rows = await query<Range & { fringe: Fringe }>(
    sql,
    `SELECT ${BOUNDS}, fringe FROM slice WHERE gateway_key = $1 AND start >= $2 AND start < $4 AND ${END} > $3
     UNION ALL SELECT ${BOUNDS}, fringe FROM slice WHERE gateway_key = $1 AND start >= $5 AND start <= $6`,
    [gatewayKey, ...[hourOf(from - reach), from - reach, from, to, to + reach].map(iso)],
  );
  return rows.map(({ fringe, ...bounds }) => ({ ...bounds, ...fringe }));
}

const MAX_INT = 2 ** 31 - 1;

export async function replaceSlices(sql: Sql, gatewayKey: number, range: Range, slices: FoldedSlice[]): Promise<void> {
  await sql.query("DELETE FROM slice WHERE gateway_key = $1 AND start >= $2 AND start < $3", [
    gatewayKey,
    iso(range.from),
    iso(range.to),
  ]);
  const rows = slices.map((slice) => {
    const { from, size, fringe, leans } = slice;
    const reaches = [...leans.values()].map((time) => Math.min(Math.ceil((from - time) / SECOND), MAX_INT));
    return {
      start: iso(from),
      seconds: lengthOf(slice) / SECOND,
      size,
      fringe,
      reach: reaches.reduce((a, b) => Math.max(a, b), 0),
      handles: `{${[...leans.keys()].map((handle) => hash32(handle))}}`,
      reaches: `{${reaches}}`,
    };
  });
  await sql.query(
    `INSERT INTO slice (gateway_key, start, seconds, size, fringe, reach, handles, reaches)
     SELECT $1, * FROM json_to_recordset($2)
       row(start timestamptz, seconds int, size int, fringe json, reach int, handles int[], reaches int[])`,
    [gatewayKey, JSON.stringify(rows)],
  );
}

/** The starts of the slices from `from` on that looked back past it under one of these handles. */
export async function slicesLeaningOn(
  sql: Sql,
  gatewayKey: number,
  handles: string[],
  from: number,
): Promise<number[]> {
  const rows = await query<{ start: number }>(
    sql,
    `SELECT start FROM slice
     WHERE gateway_key = $1 AND start >= $2 AND start - reach * interval '1 second' < $2 AND EXISTS (
       SELECT FROM (SELECT unnest(handles) AS handle, unnest(reaches) AS reach) lean
       WHERE lean.handle = ANY($3) AND start - lean.reach * interval '1 second' < $2)`,
    [gatewayKey, iso(from), handles.map((handle) => hash32(handle))],
  );
  return rows.map(({ start }) => start);
}
