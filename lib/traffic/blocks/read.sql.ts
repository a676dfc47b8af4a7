import { gather, itemAt } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso, type Range } from "@/lib/base/time";
import { isTraceId, isUuid } from "../ids";
import type { Sighting } from "../sighting";
import type { Folded } from "./codec";
import { type BlockHead, HEAD, idsOf } from "./head";
import { probesOf } from "./id-filter";
import type { Columns } from "./schemas";
import { fromStoredColumns } from "./stored-columns";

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
  fromStoredColumns({
    ...row,
    requestIds: requestIdsOf(row),
    times: row.offsets.map((offset) => row.hour + offset),
  });

const foldedOf = (row: Row): Folded[] =>
  sightingsOf(row).map((sighting, i) => ({
    sighting,
    attribution: row.attributions[row.attributionAt[i] as number] as Folded["attribution"],
  }));

export async function readFoldedBlocks(sql: Sql, blocks: BlockHead[]): Promise<Folded[]> {
  if (blocks.length === 0) return [];
  const rows = await query<Row>(sql, `SELECT ${COLUMNS} FROM block WHERE id = ANY($1) ORDER BY id`, [idsOf(blocks)]);
  return gather(rows, foldedOf);
}

export const readRequestIds = async (sql: Sql, { id }: BlockHead): Promise<string[]> =>
  gather(await query<IdRow>(sql, `SELECT ${IDS} FROM block WHERE id = $1`, [id]), requestIdsOf);

/** Those that touch the range, in order. */
export function foldedBlocksIn(sql: Sql, gatewayKey: number, { from, to }: Range): Promise<BlockHead[]> {
  return query(
    sql,
    `SELECT ${HEAD} FROM block
     WHERE gateway_key = $1 AND first_at >= $2 AND first_at < $4 AND last_at >= $3 ORDER BY first_at`,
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
     WHERE gateway_key = $1 AND first_at >= $2 AND last_at >= $3 AND first_at < $4
       AND ($5::int[] IS NULL OR client_ids && $5)`,
    [gatewayKey, iso(hourOf(from)), iso(from), iso(to), clientIds],
  );
  return gather(rows, foldedOf);
}

/** The folded blocks that hold this request id or trace id, oldest first. */
export function blocksWithId(sql: Sql, gatewayKey: number, id: string): Promise<BlockHead[]> {
  const asUuid = isUuid(id) || isTraceId(id) ? id : null;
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
