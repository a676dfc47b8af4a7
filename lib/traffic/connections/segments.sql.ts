import { chunks } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { iso, type Range } from "@/lib/base/time";
import { LATEST_TIME } from "../sighting";
import {
  awaitsReplica,
  BLANK_CONNECTION,
  type Connection,
  firstIdAt,
  NEGOTIATION_LASTS,
  type Progress,
  type Segment,
} from "./connection";
import { type Totals, totalsOf } from "./hours.sql";
import type { Lane } from "./lanes";
import { type PackedState, packState, unpackState } from "./packed-state";

export interface StoredSegment extends Segment {
  clientId: number;
}

/** A connection over its whole life. */
export interface WholeConnection {
  clientId: number;
  connection: Connection;
  activity: Progress & Totals;
}

const COLUMNS = `s.slice, s.client_id AS "clientId", s.connection_id AS id, s.caller, s.token, s.session, s.name, s.build,
  s.eras, s.state`;

type Row = Pick<StoredSegment, "slice" | "clientId"> &
  Pick<Connection, "id" | "eras"> &
  Record<"caller" | "token" | "session" | "name" | "build", string | null> & { state: PackedState };

function segmentOf({ slice, clientId, id, eras, caller, token, session, name, build, state }: Row): StoredSegment {
  const { negotiation, progress } = unpackState(state, slice);
  const connection: Connection = {
    ...BLANK_CONNECTION,
    id,
    eras,
    caller: caller ?? undefined,
    token: token ?? undefined,
    session: session ?? undefined,
    name: name ?? undefined,
    build: build ?? undefined,
    ...negotiation,
  };
  return { slice, clientId, connection, progress };
}

async function selectSegments(sql: Sql, from: string, values: unknown[]): Promise<StoredSegment[]> {
  return (await query<Row>(sql, `SELECT ${COLUMNS} FROM ${from}`, values)).map(segmentOf);
}

/*
 * These queries look up thousands of rows one by one, often before the statistics know the gateway. The planner then
 * expects one row from any index, and may walk a whole wrong one for each lookup. So it is not shown which gateway
 * is meant, and no column has two plain bounds, which it takes for a narrow range.
 */
const GATEWAY = "(SELECT $1::int)";

/** Holds for the last segment of its connection before the time in $3. */
const IS_LAST = `s.slice < $3 AND (SELECT next.connection_id = s.connection_id AND next.slice < $3 FROM segment next
  WHERE next.gateway_key = ${GATEWAY} AND (next.connection_id, next.slice) > (s.connection_id, s.slice)
  ORDER BY next.connection_id, next.slice LIMIT 1) IS NOT TRUE`;

export const segmentsIn = (sql: Sql, gatewayKey: number, { from, to }: Range): Promise<StoredSegment[]> =>
  selectSegments(sql, "segment s WHERE gateway_key = $1 AND slice >= $2 AND slice < $3 ORDER BY slice", [
    gatewayKey,
    iso(from),
    iso(to),
  ]);

/** The last segment of each connection, or its last before the time that is given for it. */
export async function lastSegments(
  sql: Sql,
  gatewayKey: number,
  ids: number[],
  before: (id: number) => number = () => LATEST_TIME,
): Promise<StoredSegment[]> {
  if (ids.length === 0) return [];
  return selectSegments(
    sql,
    `unnest($2::bigint[], $3::float8[]) wanted(id, before), LATERAL (
       SELECT * FROM segment WHERE gateway_key = ${GATEWAY} AND connection_id = wanted.id AND slice < to_timestamp(wanted.before / 1000)
       ORDER BY slice DESC LIMIT 1) s`,
    [gatewayKey, ids, ids.map(before)],
  );
}

/** For each lane, its latest connection below an id, as things stood at that time. */
export async function latestInLanes(
  sql: Sql,
  gatewayKey: number,
  lanes: (Lane & { key: string; below: number })[],
  time: number,
): Promise<Map<string, StoredSegment>> {
  const found = new Map<string, StoredSegment>();
  for (const [by, ofOneKind] of Map.groupBy(lanes, (lane) => lane.by)) {
    const rows = await query<Row & { key: string }>(
      sql,
      `SELECT lane.key, ${COLUMNS}
       FROM json_to_recordset($2) lane(key text, value text, era text, name text, build text, below bigint), LATERAL (
         SELECT * FROM segment s
         WHERE s.gateway_key = ${GATEWAY} AND s.${by} = lane.value
           AND (s.connection_id, s.slice) < (lane.below, '-infinity')
           AND s.connection_id >= CASE lane.era WHEN 'negotiation' THEN $4::bigint ELSE 0 END
           AND CASE lane.era WHEN 'negotiation' THEN coalesce(s.token, s.caller) = lane.value
                             ELSE lane.era IS NULL OR s.eras IN (lane.era, 'both') END
           AND CASE lane.name WHEN '' THEN s.name IS NULL
                              ELSE lane.name IS NULL OR s.name = lane.name AND coalesce(s.build, '') = coalesce(lane.build, '') END
           AND ${IS_LAST}
         ORDER BY s.connection_id DESC LIMIT 1) s`,
      [gatewayKey, JSON.stringify(ofOneKind), iso(time), firstIdAt(time - NEGOTIATION_LASTS)],
    );
    for (const row of rows) found.set(row.key, segmentOf(row));
  }
  return found;
}

/** The connections under these keys that were opened in the range, and at its end still await a replica's call. */
export async function awaitingReplicas(
  sql: Sql,
  gatewayKey: number,
  keys: string[],
  { from, to }: Range,
): Promise<StoredSegment[]> {
  if (keys.length === 0) return [];
  return selectSegments(
    sql,
    `segment s WHERE gateway_key = ${GATEWAY} AND awaits_replica AND coalesce(token, caller) = ANY($2) AND connection_id >= $4
       AND ${IS_LAST}`,
    [gatewayKey, keys, iso(to), firstIdAt(from)],
  );
}

export async function replaceSegments(
  sql: Sql,
  gatewayKey: number,
  stale: Segment[],
  fresh: StoredSegment[],
): Promise<void> {
  if (stale.length > 0) {
    await sql.query(
      `DELETE FROM segment WHERE ctid = ANY(ARRAY(
         SELECT (SELECT ctid FROM segment WHERE gateway_key = ${GATEWAY} AND connection_id = stale.id AND slice = stale.slice)
         FROM unnest($2::bigint[], $3::timestamptz[]) stale(id, slice)))`,
      [gatewayKey, stale.map(({ connection }) => connection.id), stale.map(({ slice }) => iso(slice))],
    );
  }
  for (const batch of chunks(fresh, 5000)) {
    const rows = batch.map((segment) => {
      const { id, caller, token, session, name, build, eras } = segment.connection;
      const [awaits, state] = [awaitsReplica(segment), packState(segment)];
      return {
        id,
        slice: segment.slice,
        client: segment.clientId,
        caller,
        token,
        session,
        name,
        build,
        eras,
        awaits,
        state,
      };
    });
    await sql.query(
      `INSERT INTO segment (gateway_key, connection_id, slice, client_id, caller, token, session, name, build, eras, awaits_replica, state)
       SELECT $1, id, to_timestamp(slice / 1000), client, caller, token, session, name, build, eras, awaits, state
       FROM json_to_recordset($2) row(id bigint, slice bigint, client int, caller text, token text, session text, name text,
         build text, eras text, awaits boolean, state json)`,
      [gatewayKey, JSON.stringify(rows)],
    );
  }
}

/** In order of their ids. */
export async function connectionsById(sql: Sql, gatewayKey: number, ids: number[]): Promise<WholeConnection[]> {
  const inOrder = [...new Set(ids)].sort((a, b) => a - b);
  const [segments, totals] = [await lastSegments(sql, gatewayKey, inOrder), await totalsOf(sql, gatewayKey, inOrder)];
  return segments.map(({ clientId, connection, progress }) => ({
    clientId,
    connection,
    activity: { ...progress, ...(totals.get(connection.id) ?? { calls: 0, lastAt: connection.openedAt }) },
  }));
}

/** The last segments of about `limit` connections from the first id on, and the id that the rest begin at. */
export async function lastSegmentsBetween(
  sql: Sql,
  gatewayKey: number,
  ids: Range,
  limit: number,
): Promise<{ segments: StoredSegment[]; nextId: number }> {
  const between = "gateway_key = $1 AND connection_id >= $2 AND connection_id < $3";
  const [last] = await query<{ id: number }>(
    sql,
    `SELECT connection_id AS id FROM segment WHERE ${between} ORDER BY 1 OFFSET $4 LIMIT 1`,
    [gatewayKey, ids.from, ids.to, limit],
  );
  const nextId = last ? last.id + 1 : ids.to;
  const segments = await selectSegments(
    sql,
    `(SELECT DISTINCT ON (connection_id) * FROM segment WHERE ${between} ORDER BY connection_id DESC, slice DESC) s`,
    [gatewayKey, ids.from, nextId],
  );
  return { segments, nextId };
}

/** The connections of these clients whose ids lie in the range. */
export async function connectionIdsOfClients(
  sql: Sql,
  gatewayKey: number,
  clientIds: number[],
  ids: Range,
): Promise<number[]> {
  const rows = await query<{ id: number }>(
    sql,
    `SELECT DISTINCT connection_id AS id FROM segment
     WHERE gateway_key = $1 AND connection_id >= $2 AND connection_id < $3 AND client_id = ANY($4)`,
    [gatewayKey, ids.from, ids.to, clientIds],
  );
  return rows.map(({ id }) => id);
}
