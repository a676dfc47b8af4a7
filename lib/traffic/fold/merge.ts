import { chunks, groupBy, unique } from "@/lib/base/collections";
import type { Sql } from "@/lib/base/sql";
import { floorTo, HOUR, MINUTE } from "@/lib/base/time";
import { type BlockHead, foldedBlocksIn, readSightings } from "../blocks/blocks.sql";
import { stretchesOf } from "../gaps";
import { mergeSightings, type Sighting } from "../sighting";
import { blocksHolding } from "./known-ids";

/** Records with one id are one request if they lie no further apart than this. */
const JOIN_WITHIN = HOUR;
const BLOCKS_AT_ONCE = 4;

/** A request to store, or a stored one to remove. A change to a request is one of each. */
export interface Edit {
  time: number;
  request: Sighting;
  removes: boolean;
}

async function storedWithIds(sql: Sql, gatewayKey: number, records: Sighting[]): Promise<Set<Sighting>> {
  const ids = new Set(records.map(({ requestId }) => requestId));
  const minutes = unique(records.map(({ time }) => floorTo(time, MINUTE)));
  const reaches = minutes.map((minute) => ({ from: minute - JOIN_WITHIN, to: minute + MINUTE + JOIN_WITHIN }));
  let nearby: BlockHead[] = [];
  // No block is longer than an hour, so none is in two stretches.
  for (const stretch of stretchesOf(reaches, HOUR))
    nearby = nearby.concat(await foldedBlocksIn(sql, gatewayKey, stretch));

  const stored = new Set<Sighting>();
  for (const blocks of chunks(await blocksHolding(sql, nearby, [...ids]), BLOCKS_AT_ONCE)) {
    for (const request of await readSightings(sql, blocks)) if (ids.has(request.requestId)) stored.add(request);
  }
  return stored;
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
  const edits: Edit[] = [];
  for (const sameId of groupBy([...stored, ...records], ({ requestId }) => requestId).values()) {
    const only = sameId.length === 1 ? sameId[0] : undefined;
    if (only) edits.push({ time: only.time, request: only, removes: false });
    for (const parts of only ? [] : requestsAmong(sameId)) {
      const known = parts.filter((part) => stored.has(part));
      const merged = parts.reduce(mergeSightings, known[0] ?? (parts[0] as Sighting));
      if (merged !== known[0]) edits.push({ time: merged.time, request: merged, removes: false });
      for (const request of known) if (request !== merged) edits.push({ time: request.time, request, removes: true });
    }
  }
  return edits.sort((a, b) => a.time - b.time);
}

export function applyEdits(stored: Sighting[], edits: Edit[]): Sighting[] {
  const removed = groupBy(
    edits.filter(({ removes }) => removes),
    ({ request }) => request.requestId,
  );
  return stored
    .filter(({ requestId, time }) => !removed.get(requestId)?.some((edit) => edit.time === time))
    .concat(edits.filter(({ removes }) => !removes).map(({ request }) => request));
}
