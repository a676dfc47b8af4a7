import { chunks, groupBy, itemAt } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { HOUR, iso, type Range } from "@/lib/base/time";
import { type Activity, type Connection, firstIdAt, type Segment, totalActivity } from "./connection";
import type { Lane } from "./lanes";

export interface StoredSegment extends Segment {
  clientId: number;
}

/** A connection over its whole life. */
export interface WholeConnection {
  clientId: number;
  connection: Connection;
  activity: Activity;
}

const COLUMNS = `s.hour, s.client_id AS "clientId", s.connection_id AS id, s.caller, s.token, s.session, s.name, s.build,
  s.eras, to_json(s.strays) AS strays, s.state`;

type Indexed = "caller" | "token" | "session" | "name" | "build";
type Row = Pick<StoredSegment, "hour" | "clientId" | "strays"> &
  Pick<Connection, "id" | "eras"> &
  Record<Indexed, string | null> & { state: [Omit<Connection, Indexed | "id" | "eras">, Activity] };

function segmentOf(row: Row): StoredSegment {
  const { hour, clientId, strays, id, eras, state } = row;
  const connection: Connection = { id, eras, ...state[0] };
  for (const field of ["caller", "token", "session", "name", "build"] as const)
    connection[field] = row[field] ?? undefined;
  return { hour, clientId, strays, connection, activity: state[1] };
}

async function selectSegments(sql: Sql, from: string, values: unknown[]): Promise<StoredSegment[]> {
  return (await query<Row>(sql, `SELECT ${COLUMNS} FROM ${from}`, values)).map(segmentOf);
}

export const segmentsIn = (sql: Sql, gatewayKey: number, { from, to }: Range): Promise<StoredSegment[]> =>
  selectSegments(sql, "segment s WHERE gateway_key = $1 AND hour >= $2 AND hour < $3", [
    gatewayKey,
    iso(from),
    iso(to),
  ]);

/** For each lane, the latest connection among the segments before that hour. */
export async function latestInLanes(
  sql: Sql,
  gatewayKey: number,
  lanes: Lane[],
  before: number,
): Promise<StoredSegment[]> {
  const found: StoredSegment[] = [];
  for (const [by, ofOneKind] of groupBy(lanes, (lane) => lane.by)) {
    const segments = await selectSegments(
      sql,
      `json_to_recordset($2) lane(value text, era text, name text, build text), LATERAL (
         SELECT * FROM segment s
         WHERE s.gateway_key = $1 AND s.${by} = lane.value AND s.connection_id < $4 AND s.hour < $3 AND s.eras <> 'none'
           AND (lane.era IS NULL OR s.eras IN (lane.era, 'both'))
           AND (lane.name IS NULL OR s.name = lane.name AND s.build IS NOT DISTINCT FROM lane.build)
           -- A negotiation may run into the next hour, whose segment then has the last word.
           AND (SELECT 1 FROM segment next WHERE next.gateway_key = $1 AND next.connection_id = s.connection_id
                  AND next.hour = s.hour + interval '1 hour') IS NULL
         ORDER BY s.connection_id DESC, s.hour DESC LIMIT 1) s`,
      [gatewayKey, JSON.stringify(ofOneKind), iso(before), firstIdAt(before)],
    );
    for (const segment of segments) found.push(segment);
  }
  return found;
}

export async function replaceSegments(
  sql: Sql,
  gatewayKey: number,
  stale: Segment[],
  fresh: StoredSegment[],
): Promise<void> {
  if (stale.length > 0) {
    await sql.query(
      `DELETE FROM segment s USING unnest($2::bigint[], $3::timestamptz[]) stale(id, hour)
       WHERE s.gateway_key = $1 AND s.connection_id = stale.id AND s.hour = stale.hour`,
      [gatewayKey, stale.map(({ connection }) => connection.id), stale.map(({ hour }) => iso(hour))],
    );
  }
  for (const batch of chunks(fresh, 5000)) {
    const rows = batch.map(({ hour, clientId, connection, activity, strays }) => {
      const { id, caller, token, session, name, build, eras, ...negotiation } = connection;
      const leans = id < firstIdAt(hour) || negotiation.implicit === true || strays.length > 0;
      return {
        id,
        hour,
        client: clientId,
        caller,
        token,
        session,
        name,
        build,
        eras,
        leans,
        strays,
        state: [negotiation, activity],
      };
    });
    await sql.query(
      `INSERT INTO segment (gateway_key, connection_id, hour, client_id, caller, token, session, name, build, eras, leans_back, strays, state)
       SELECT $1, id, to_timestamp(hour / 1000), client, caller, token, session, name, build, eras, leans, strays, state
       FROM json_to_recordset($2) row(id bigint, hour bigint, client int, caller text, token text, session text, name text,
         build text, eras text, leans boolean, strays text[], state json)`,
      [gatewayKey, JSON.stringify(rows)],
    );
  }
}

/** The hours from `from` on in which requests may join differently, now that these earlier connections have changed. */
export async function hoursLeaningOn(
  sql: Sql,
  gatewayKey: number,
  changed: Connection[],
  from: number,
): Promise<number[]> {
  if (changed.length === 0) return [];
  const handles = new Set(changed.flatMap(({ caller, token, session }) => [caller, token, session].filter(Boolean)));
  const rows = await query<{ hour: number }>(
    sql,
    `SELECT hour FROM segment
     WHERE gateway_key = $1 AND hour >= $2 AND hour < $3 AND (caller = ANY($5) OR token = ANY($5))
     UNION
     SELECT hour FROM segment
     WHERE gateway_key = $1 AND hour >= $2 AND leans_back AND (
       (caller = ANY($5) OR token = ANY($5) OR session = ANY($5)) AND (connection_id < $4 OR state->0->>'implicit' IS NOT NULL)
       OR EXISTS (SELECT FROM unnest(strays) stray WHERE stray = ANY($5)))`,
    [gatewayKey, iso(from), iso(from + HOUR), firstIdAt(from), [...handles]],
  );
  return rows.map(({ hour }) => hour);
}

/** Segments must come in order of connection and hour. */
function wholeConnections(segments: StoredSegment[]): WholeConnection[] {
  return [...groupBy(segments, ({ connection }) => connection.id).values()].map((parts) => {
    const { clientId, connection } = itemAt(parts, parts.length - 1);
    return { clientId, connection, activity: totalActivity(parts.map(({ activity }) => activity)) };
  });
}

export async function connectionsById(sql: Sql, gatewayKey: number, ids: number[]): Promise<WholeConnection[]> {
  const from = "segment s WHERE gateway_key = $1 AND connection_id = ANY($2) ORDER BY connection_id, hour";
  return wholeConnections(await selectSegments(sql, from, [gatewayKey, ids]));
}

/** About `limit` connections from that id on. There are no more once fewer than `limit` segments are left. */
export async function connectionsFrom(
  sql: Sql,
  gatewayKey: number,
  firstId: number,
  limit: number,
): Promise<{ connections: WholeConnection[]; lastId: number }> {
  const [last] = await query<{ id: number }>(
    sql,
    "SELECT connection_id AS id FROM segment WHERE gateway_key = $1 AND connection_id >= $2 ORDER BY 1 OFFSET $3 LIMIT 1",
    [gatewayKey, firstId, limit],
  );
  const lastId = last?.id ?? Number.MAX_SAFE_INTEGER;
  const from =
    "segment s WHERE gateway_key = $1 AND connection_id >= $2 AND connection_id <= $3 ORDER BY connection_id, hour";
  return { connections: wholeConnections(await selectSegments(sql, from, [gatewayKey, firstId, lastId])), lastId };
}

/** The connections of a client that were active in the range, most recently active first. */
export async function connectionIdsOfClient(
  sql: Sql,
  gatewayKey: number,
  clientId: number,
  range: Range,
  limit?: number,
): Promise<number[]> {
  const rows = await query<{ id: number }>(
    sql,
    `SELECT connection_id AS id FROM segment
     WHERE client_id = $2 AND gateway_key = $1 AND hour > $3 AND hour < $4 AND connection_id < $5 AND eras <> 'none'
     ORDER BY hour DESC, connection_id DESC LIMIT $6`,
    [gatewayKey, clientId, iso(range.from - HOUR), iso(range.to), firstIdAt(range.to), limit],
  );
  return [...new Set(rows.map(({ id }) => id))];
}
