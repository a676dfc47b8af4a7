import { chunks, unique } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import { HOUR, MINUTE } from "@/lib/base/time";
import type { BlockHead } from "../blocks/head";
import { foldedBlocksIn, readFoldedBlocks } from "../blocks/read.sql";
import { stretchesOf } from "../gaps";
import { mergeSightings, type Sighting } from "../sighting";
import { blocksHolding } from "./known-ids";

/** Records with one id are one request if they lie no further apart than this. */
const JOIN_WITHIN = HOUR;
const BLOCKS_AT_ONCE = 4;

/** A request to store, or a stored one to remove. A change to a request is one of each. */
export interface Edit {
  request: Sighting;
  removes: boolean;
}

/** The blocks that lie near enough to one of the records to hold its request. */
async function blocksNear(sql: Sql, gatewayKey: number, records: Sighting[]): Promise<BlockHead[]> {
  const minutes = unique(records.map(({ time }) => Math.floor(time / MINUTE))).map((count) => count * MINUTE);
  const reaches = minutes.map((minute) => ({ from: minute - JOIN_WITHIN, to: minute + MINUTE + JOIN_WITHIN }));
  let blocks: BlockHead[] = [];
  // No block is longer than an hour, so none is in two stretches.
  for (const stretch of stretchesOf(reaches, HOUR))
    blocks = blocks.concat(await foldedBlocksIn(sql, gatewayKey, stretch));
  return blocks;
}

async function storedWithIds(sql: Sql, gatewayKey: number, records: Sighting[]): Promise<Set<Sighting>> {
  const nearby = await blocksNear(sql, gatewayKey, records);
  // When records come in order of time, most lie past all that is stored.
  const reach = nearby.reduce((latest, { lastAt }) => Math.max(latest, lastAt + JOIN_WITHIN), 0);
  const ids = records.filter(({ time }) => time <= reach).map(({ requestId }) => requestId);
  const holding = await blocksHolding(sql, nearby, ids);

  const stored = new Set<Sighting>();
  const wanted = new Set(holding.length > 0 ? ids : []);
  for (const blocks of chunks(holding, BLOCKS_AT_ONCE)) {
    for (const { sighting } of await readFoldedBlocks(sql, blocks))
      if (wanted.has(sighting.requestId)) stored.add(sighting);
  }
  return stored;
}

/** The groups of sightings that share an id. Most ids come once, and get no group. */
function repeatsAmong(sightings: Sighting[]): Map<string, Sighting[]> {
  const first = new Map<string, Sighting>();
  const repeats = new Map<string, Sighting[]>();
  for (const sighting of sightings) {
    const earlier = first.get(sighting.requestId);
    if (earlier) repeats.getOrInsertComputed(sighting.requestId, () => [earlier]).push(sighting);
    else first.set(sighting.requestId, sighting);
  }
  return repeats;
}

function* requestsAmong(sameId: Sighting[]): Generator<Sighting[]> {
  let parts: Sighting[] = [];
  for (const sighting of sameId.sort((a, b) => a.time - b.time)) {
    if (sighting.time - (parts[0] ?? sighting).time > JOIN_WITHIN) {
      yield parts;
      parts = [];
    }
    parts.push(sighting);
  }
  yield parts;
}

/**
 * What new records change in the stored requests, in order of time. A repeat changes nothing. A request that moves
 * is stored in its earlier place before it leaves the later one, so a crash in between loses nothing.
 */
export async function editsFor(sql: Sql, gatewayKey: number, records: Sighting[]): Promise<Edit[]> {
  const stored = await storedWithIds(sql, gatewayKey, records);
  const repeats = repeatsAmong([...stored].concat(records));
  const edits = records
    .filter(({ requestId }) => !repeats.has(requestId))
    .map((request): Edit => ({ request, removes: false }));
  for (const sameId of repeats.values()) {
    for (const parts of requestsAmong(sameId)) {
      const known = parts.filter((part) => stored.has(part));
      const merged = parts.reduce(mergeSightings, known[0] ?? (parts[0] as Sighting));
      if (merged !== known[0]) edits.push({ request: merged, removes: false });
      for (const request of known) if (request !== merged) edits.push({ request, removes: true });
    }
  }
  return edits.sort((a, b) => a.request.time - b.request.time);
}

export function applyEdits(stored: Sighting[], edits: Edit[]): Sighting[] {
  const removed = Map.groupBy(
    edits.filter(({ removes }) => removes),
    ({ request }) => request.requestId,
  );
  return stored
    .filter(({ requestId, time }) => !removed.get(requestId)?.some((edit) => edit.request.time === time))
    .concat(edits.filter(({ removes }) => !removes).map(({ request }) => request));
}
