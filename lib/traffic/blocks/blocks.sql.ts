import { chunks, Dictionary, groupBy, itemAt, unique } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso, type Range } from "@/lib/base/time";
import type { Sighting } from "../sighting";
import type { Attribution } from "../vocabulary";
import { fromColumns, toColumns } from "./codec";
import type { Columns } from "./schemas";

const BLOCK_SIZE = 2000;
const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$/;

/** A merged request. It has no attribution if it does not count, like a WAF record that joins nothing. */
export interface Folded {
  sighting: Sighting;
  attribution: Attribution | null;
}

/** For values that need no quoting; the driver's own array encoding quotes and escapes each one. */
const literal = (values: readonly (string | number | boolean | null)[]): string =>
  `{${(values.includes(null) ? values.map((value) => value ?? "NULL") : values).join()}}`;

const INSERT = `INSERT INTO block (gateway_key, hour, folded, size, first_at, last_at, client_ids, request_ids, other_ids, trace_ids,
       offsets, coarse, durations, sender_at, senders, facts_at, facts, attribution_at, attributions)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`;

function valuesOf(gatewayKey: number, sightings: Sighting[], attributions?: Folded["attribution"][]): unknown[] {
  const columns = toColumns(sightings);
  const { requestIds, times } = columns;
  const hour = hourOf(itemAt(times, 0));
  const uuids = requestIds.map((id) => (UUID.test(id) ? id : null));
  const dictionary = new Dictionary<Folded["attribution"]>();
  const attributionAt = attributions?.map((attribution) => dictionary.indexOf(attribution)) ?? [];
  return [
    gatewayKey,
    iso(hour),
    attributions !== undefined,
    sightings.length,
    iso(Math.min(...times)),
    iso(Math.max(...times)),
    literal(unique(dictionary.values.flatMap((attribution) => attribution?.clientId ?? []))),
    literal(uuids),
    uuids.includes(null) ? requestIds.map((id, i) => (uuids[i] ? null : id)) : [],
    literal(columns.traceIds),
    literal(times.map((time) => time - hour)),
    literal(columns.coarse),
    literal(columns.durations),
    literal(columns.senderAt),
    JSON.stringify(columns.senders),
    literal(columns.factsAt),
    JSON.stringify(columns.facts),
    literal(attributionAt),
    JSON.stringify(dictionary.values),
  ];
}

/** Encodes each block while the database writes the one before. */
async function insertBlocks<Item>(
  sql: Sql,
  items: Item[],
  timeOf: (item: Item) => number,
  encode: (block: Item[]) => unknown[],
): Promise<void> {
  let writing: Promise<unknown> | undefined;
  for (const ofOneHour of groupBy(items, (item) => hourOf(timeOf(item))).values()) {
    for (const block of chunks(ofOneHour, BLOCK_SIZE)) {
      const values = encode(block);
      await writing;
      writing = sql.query(INSERT, values);
    }
  }
  await writing;
}

export const insertSightings = (sql: Sql, gatewayKey: number, sightings: Sighting[]): Promise<void> =>
  insertBlocks(
    sql,
    sightings,
    ({ time }) => time,
    (block) => valuesOf(gatewayKey, block),
  );

export const insertFolded = (sql: Sql, gatewayKey: number, requests: Folded[]): Promise<void> =>
  insertBlocks(
    sql,
    requests,
    ({ sighting }) => sighting.time,
    (block) =>
      valuesOf(
        gatewayKey,
        block.map(({ sighting }) => sighting),
        block.map(({ attribution }) => attribution),
      ),
  );

export async function deleteBlocks(sql: Sql, ids: number[]): Promise<void> {
  await sql.query("DELETE FROM block WHERE id = ANY($1)", [ids]);
}

// As JSON, which Node parses many times faster than the driver parses arrays.
const COLUMNS = `id, hour, to_json(request_ids) AS uuids, to_json(other_ids) AS "otherIds",
  replace(to_json(trace_ids)::text, '-', '')::json AS "traceIds", to_json(offsets) AS offsets, to_json(coarse) AS coarse,
  to_json(durations) AS durations, to_json(sender_at) AS "senderAt", senders, to_json(facts_at) AS "factsAt", facts`;

interface Row extends Omit<Columns, "requestIds" | "times"> {
  id: number;
  hour: number;
  uuids: (string | null)[];
  otherIds: string[];
  offsets: number[];
}

const sightingsOf = (row: Row): Sighting[] =>
  fromColumns({
    ...row,
    requestIds: row.uuids.map((uuid, i) => uuid ?? itemAt(row.otherIds, i)),
    times: row.offsets.map((offset) => row.hour + offset),
  });

export interface StoredBlock {
  id: number;
  hour: number;
  sightings: Sighting[];
}

/** Folded or not, in order of their hours. */
export async function readBlocks(sql: Sql, gatewayKey: number, { from, to }: Range): Promise<StoredBlock[]> {
  const rows = await query<Row>(
    sql,
    `SELECT ${COLUMNS} FROM block WHERE gateway_key = $1 AND hour >= $2 AND hour < $3 ORDER BY hour, id`,
    [gatewayKey, iso(from), iso(to)],
  );
  return rows.map((row) => ({ id: row.id, hour: row.hour, sightings: sightingsOf(row) }));
}

export interface BlockFilter extends Range {
  clientIds?: number[];
  /** A request id or a trace id. */
  id?: string;
}

/** The requests of the folded blocks that may hold a match. The caller does the exact filtering. */
export async function readFolded(sql: Sql, gatewayKey: number, filter: BlockFilter): Promise<Folded[]> {
  const { from, to, clientIds, id } = filter;
  const asUuid = id !== undefined && /^[0-9a-f]{32}$/i.test(id.replaceAll("-", "")) ? id.replaceAll("-", "") : null;
  const rows = await query<Row & { attributionAt: number[]; attributions: Folded["attribution"][] }>(
    sql,
    `SELECT ${COLUMNS}, to_json(attribution_at) AS "attributionAt", attributions FROM block
       WHERE gateway_key = $1 AND folded AND hour >= $2 AND hour < $4 AND last_at >= $3 AND first_at < $4
         AND ($5::int[] IS NULL OR client_ids && $5)
         AND ($6::text IS NULL OR $6 = ANY(other_ids) OR $7::uuid = ANY(request_ids) OR $7::uuid = ANY(trace_ids))`,
    [gatewayKey, iso(hourOf(from)), iso(from), iso(to), clientIds, id, asUuid],
  );
  return rows.flatMap((row) =>
    sightingsOf(row).map((sighting, i) => ({
      sighting,
      attribution: itemAt(row.attributions, itemAt(row.attributionAt, i)),
    })),
  );
}

export async function areAllFolded(sql: Sql, gatewayKey: number, hours: number[]): Promise<boolean> {
  const text = "SELECT DISTINCT hour FROM block WHERE gateway_key = $1 AND hour = ANY($2) AND folded";
  return (await query(sql, text, [gatewayKey, hours.map(iso)])).length === hours.length;
}

export function sizesByHour(
  sql: Sql,
  gatewayKey: number,
  from: number,
  limit: number,
): Promise<{ hour: number; size: number }[]> {
  return query(
    sql,
    "SELECT hour, sum(size) AS size FROM block WHERE gateway_key = $1 AND hour >= $2 GROUP BY hour ORDER BY hour LIMIT $3",
    [gatewayKey, iso(from), limit],
  );
}

/** From the first folded request to the last, which is included. */
export async function extentOf(sql: Sql, gatewayKey: number): Promise<{ first: number; last: number } | undefined> {
  const [extent] = await query<{ first: number | null; last: number }>(
    sql,
    `SELECT (SELECT first_at FROM block WHERE gateway_key = $1 AND folded ORDER BY hour, first_at LIMIT 1) AS first,
            (SELECT last_at FROM block WHERE gateway_key = $1 AND folded ORDER BY hour DESC, last_at DESC LIMIT 1) AS last`,
    [gatewayKey],
  );
  return extent?.first == null ? undefined : { first: extent.first, last: extent.last };
}

/** The hours in which these clients had traffic. */
export async function hoursOfClients(sql: Sql, gatewayKey: number, clientIds: number[]): Promise<number[]> {
  const rows = await query<{ hour: number }>(
    sql,
    "SELECT DISTINCT hour FROM block WHERE gateway_key = $1 AND client_ids && $2",
    [gatewayKey, clientIds],
  );
  return rows.map(({ hour }) => hour);
}
