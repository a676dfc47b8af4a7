import { chunks, Dictionary, groupBy, itemAt, unique } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso, type Range } from "@/lib/base/time";
import { type Sighting, TRACE_ID } from "../sighting";
import type { Attribution } from "../vocabulary";
import { fromColumns, toColumns } from "./codec";
import { idFilterOf, probesOf } from "./id-filter";
import { type Columns, NO_FACTS, NO_SENDER } from "./schemas";

const BLOCK_SIZE = 5000;
const UNFOLDED_BLOCK_SIZE = 2500;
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
    attributions && idFilterOf(requestIds.concat(columns.traceIds.filter((id) => id !== null))),
  ];
}

/** What is known of a block without reading it. A block never changes. */
export interface BlockHead {
  id: number;
  size: number;
  firstAt: number;
  lastAt: number;
}

const HEAD = 'id, size, first_at AS "firstAt", last_at AS "lastAt"';

const INSERT_WITH_FILTER = `WITH new AS (${INSERT} RETURNING ${HEAD}),
  filtered AS (INSERT INTO block_filter (block_id, gateway_key, bits) SELECT id, $1, $20::bytea FROM new WHERE $3)
  SELECT * FROM new`;

const idsOf = (blocks: BlockHead[]): number[] => blocks.map(({ id }) => id);

/** Encodes each block while the database writes the one before. */
async function insertBlocks<Item>(
  sql: Sql,
  blocks: Item[][],
  encode: (block: Item[]) => unknown[],
): Promise<BlockHead[]> {
  const heads: BlockHead[] = [];
  let writing: Promise<BlockHead[]> = Promise.resolve([]);
  for (const block of blocks) {
    const values = encode(block);
    heads.push(...(await writing));
    writing = query(sql, INSERT_WITH_FILTER, values);
  }
  return heads.concat(await writing);
}

/** In order of time, so that each block reaches few slices. */
export function insertSightings(sql: Sql, gatewayKey: number, sightings: Sighting[]): Promise<BlockHead[]> {
  const byHour = groupBy(
    sightings.toSorted((a, b) => a.time - b.time),
    ({ time }) => hourOf(time),
  );
  const blocks = [...byHour.values()].flatMap((ofHour) => chunks(ofHour, UNFOLDED_BLOCK_SIZE));
  return insertBlocks(sql, blocks, (block) => valuesOf(gatewayKey, block));
}

export interface FoldedBlock extends BlockHead {
  requests: Folded[];
}

export async function insertFolded(sql: Sql, gatewayKey: number, slices: Folded[][]): Promise<FoldedBlock[]> {
  const blocks = slices.flatMap((requests) => chunks(requests, BLOCK_SIZE));
  const heads = await insertBlocks(sql, blocks, (block) =>
    valuesOf(
      gatewayKey,
      block.map(({ sighting }) => sighting),
      block.map(({ attribution }) => attribution),
    ),
  );
  return heads.map((head, i) => ({ ...head, requests: itemAt(blocks, i) }));
}

export async function deleteBlocks(sql: Sql, blocks: BlockHead[]): Promise<void> {
  if (blocks.length > 0) await sql.query("DELETE FROM block WHERE id = ANY($1)", [idsOf(blocks)]);
}

// As JSON, which Node parses many times faster than the driver parses arrays.
const IDS = 'to_json(request_ids) AS uuids, to_json(other_ids) AS "otherIds"';
const FACTS = `${HEAD}, hour, to_json(offsets) AS offsets, to_json(coarse) AS coarse, to_json(durations) AS durations,
  to_json(sender_at) AS "senderAt", senders, to_json(facts_at) AS "factsAt", facts,
  to_json(attribution_at) AS "attributionAt", attributions`;
const COLUMNS = `${FACTS}, ${IDS}, replace(to_json(trace_ids)::text, '-', '')::json AS "traceIds"`;
/** Ids are most of a block, and counting needs none. */
const COLUMNS_WITHOUT_IDS = `${FACTS}, to_json(array_fill(''::text, ARRAY[size])) AS uuids,
  to_json(array_fill(NULL::text, ARRAY[size])) AS "traceIds"`;

interface IdRow {
  uuids: (string | null)[];
  otherIds: string[];
}

interface Row extends BlockHead, IdRow, Omit<Columns, "requestIds" | "times"> {
  hour: number;
  offsets: number[];
  attributionAt: number[];
  attributions: Folded["attribution"][];
}

const requestIdsOf = ({ uuids, otherIds }: IdRow): string[] => uuids.map((uuid, i) => uuid ?? itemAt(otherIds, i));

const sightingsOf = (row: Row): Sighting[] =>
  fromColumns({
    ...row,
    senders: row.senders.map((sender) => ({ ...NO_SENDER, ...sender })),
    facts: row.facts.map((facts) => ({ ...NO_FACTS, ...facts })),
    requestIds: requestIdsOf(row),
    times: row.offsets.map((offset) => row.hour + offset),
  });

const foldedOf = (row: Row): Folded[] =>
  sightingsOf(row).map((sighting, i) => ({
    sighting,
    attribution: itemAt(row.attributions, itemAt(row.attributionAt, i)),
  }));

const readRows = (sql: Sql, blocks: BlockHead[]): Promise<Row[]> =>
  query(sql, `SELECT ${COLUMNS} FROM block WHERE id = ANY($1) ORDER BY id`, [idsOf(blocks)]);

export const readSightings = async (sql: Sql, blocks: BlockHead[]): Promise<Sighting[]> =>
  (await readRows(sql, blocks)).flatMap(sightingsOf);

export const readFoldedBlocks = async (sql: Sql, blocks: BlockHead[]): Promise<Folded[]> =>
  blocks.length === 0 ? [] : (await readRows(sql, blocks)).flatMap(foldedOf);

export const readRequestIds = async (sql: Sql, { id }: BlockHead): Promise<string[]> =>
  (await query<IdRow>(sql, `SELECT ${IDS} FROM block WHERE id = $1`, [id])).flatMap(requestIdsOf);

export const unfoldedBlocks = (sql: Sql, gatewayKey: number): Promise<BlockHead[]> =>
  query(sql, `SELECT ${HEAD} FROM block WHERE gateway_key = $1 AND NOT folded`, [gatewayKey]);

/** Those that touch the range, in order. */
export function foldedBlocksIn(sql: Sql, gatewayKey: number, { from, to }: Range): Promise<BlockHead[]> {
  return query(
    sql,
    `SELECT ${HEAD} FROM block
     WHERE gateway_key = $1 AND folded AND first_at >= $2 AND first_at < $4 AND last_at >= $3 ORDER BY first_at`,
    [gatewayKey, iso(hourOf(from)), iso(from), iso(to)],
  );
}

/** The requests of the folded blocks that may hold a match. The caller does the exact filtering. */
export async function readFolded(
  sql: Sql,
  gatewayKey: number,
  { from, to, clientIds, withoutIds }: Range & { clientIds?: number[]; withoutIds?: boolean },
): Promise<Folded[]> {
  const rows = await query<Row>(
    sql,
    `SELECT ${withoutIds ? COLUMNS_WITHOUT_IDS : COLUMNS} FROM block
     WHERE gateway_key = $1 AND folded AND first_at >= $2 AND last_at >= $3 AND first_at < $4
       AND ($5::int[] IS NULL OR client_ids && $5)`,
    [gatewayKey, iso(hourOf(from)), iso(from), iso(to), clientIds],
  );
  return rows.flatMap(foldedOf);
}

/** The folded blocks that hold this request id or trace id, oldest first. */
export function blocksWithId(sql: Sql, gatewayKey: number, id: string): Promise<BlockHead[]> {
  const asUuid = UUID.test(id) || TRACE_ID.test(id) ? id : null;
  const probes = probesOf(id);
  const isSet = probes.map((_, i) => `get_bit(bits, $${i + 4} % (length(bits) * 8)) = 1`).join(" AND ");
  return query(
    sql,
    `SELECT held.* FROM block_filter, LATERAL (
       SELECT ${HEAD} FROM block
       WHERE id = block_id AND ($2 = ANY(other_ids) OR $3::uuid = ANY(request_ids) OR $3::uuid = ANY(trace_ids)) OFFSET 0) held
     WHERE gateway_key = $1 AND ${isSet} ORDER BY "firstAt"`,
    [gatewayKey, id, asUuid, ...probes],
  );
}

/** A moment of each slice in which these clients had a request or a connection. */
export async function momentsOfClients(sql: Sql, gatewayKey: number, clientIds: number[]): Promise<number[]> {
  const rows = await query<{ at: number }>(
    sql,
    `SELECT first_at AS at FROM block WHERE gateway_key = $1 AND client_ids && $2
     UNION SELECT slice FROM segment WHERE gateway_key = $1 AND client_id = ANY($2)`,
    [gatewayKey, clientIds],
  );
  return rows.map(({ at }) => at);
}
