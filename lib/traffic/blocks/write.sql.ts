import { chunks, Dictionary, itemAt, unique } from "@/lib/base/collections";
import { query, type Sql } from "@/lib/base/sql";
import { hourOf, iso } from "@/lib/base/time";
import { hashesOf } from "../hash";
import { writeTraceId, writeUuid } from "../ids";
import { booleanArray, integerArray, smallintArray, uuidArray } from "./binary-arrays";
import { type Folded, toColumns } from "./codec";
import { type BlockHead, HEAD, headOf, idsOf } from "./head";
import { idFilterOf } from "./id-filter";

const BLOCK_SIZE = 5000;

const INSERT = `WITH new AS (
    INSERT INTO block (gateway_key, hour, size, first_at, last_at, client_ids, request_ids, other_ids, trace_ids,
      offsets, coarse, durations, sender_at, senders, facts_at, facts, attribution_at, attributions)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18) RETURNING ${HEAD}),
  filtered AS (INSERT INTO block_filter (block_id, gateway_key, bits) SELECT id, $1, $19 FROM new)
  SELECT * FROM new`;

function encode(requests: Folded[]): { values: unknown[]; idHashes: Int32Array } {
  const columns = toColumns(requests.map(({ sighting }) => sighting));
  const { requestIds, traceIds, times } = columns;
  const { size, firstAt, lastAt } = headOf(columns);
  const hour = hourOf(firstAt);
  const attributions = new Dictionary<Folded["attribution"]>();
  const attributionAt = requests.map(({ attribution }) => attributions.indexOf(attribution));
  const idHashes = hashesOf(requestIds);
  const others = new Set<string>();
  const uuids = uuidArray(requestIds, (id, bytes, at) => writeUuid(id, bytes, at) || !others.add(id));
  const values = [
    iso(hour),
    size,
    iso(firstAt),
    iso(lastAt),
    integerArray(unique(attributions.values.flatMap((attribution) => attribution?.clientId ?? []))),
    uuids,
    others.size > 0 ? requestIds.map((id) => (others.has(id) ? id : null)) : [],
    uuidArray(traceIds, writeTraceId),
    integerArray(times.map((time) => time - hour)),
    booleanArray(columns.coarse),
    integerArray(columns.durations),
    smallintArray(columns.senderAt),
    JSON.stringify(columns.senders),
    smallintArray(columns.factsAt),
    JSON.stringify(columns.facts),
    smallintArray(attributionAt),
    JSON.stringify(attributions.values),
    idFilterOf(idHashes, hashesOf(traceIds.filter((id) => id !== null))),
  ];
  return { values, idHashes };
}

export interface WrittenBlock extends BlockHead {
  /** Of its request ids. */
  idHashes: Int32Array;
}

/** Encodes each block while the database writes the one before. */
export async function insertBlocks(sql: Sql, gatewayKey: number, slices: Folded[][]): Promise<WrittenBlock[]> {
  const written: WrittenBlock[] = [];
  let writing: Promise<unknown> | undefined;
  for (const requests of slices.flatMap((ofSlice) => chunks(ofSlice, BLOCK_SIZE))) {
    const { values, idHashes } = encode(requests);
    await writing;
    writing = query<BlockHead>(sql, INSERT, [gatewayKey, ...values]).then((heads) =>
      written.push({ ...itemAt(heads, 0), idHashes }),
    );
  }
  await writing;
  return written;
}

export async function deleteBlocks(sql: Sql, blocks: BlockHead[]): Promise<void> {
  if (blocks.length > 0) await sql.query("DELETE FROM block WHERE id = ANY($1)", [idsOf(blocks)]);
}
