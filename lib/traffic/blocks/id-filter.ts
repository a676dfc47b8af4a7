import { sum } from "@/lib/base/collections";
import { hash32 } from "../hash";

/* A Bloom filter of a block's request ids and trace ids, so that a search by id opens few blocks. */

const PROBES = 4;
/** So that it fits one page of the database. */
const MAX_BYTES = 7800;

const probeOf = (hash: number, i: number): number =>
  (hash + Math.imul(i, Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) | 1)) >>> 2;

/** Taken modulo a filter's length in bits, these are the bits that an id sets. */
export const probesOf = (id: string): number[] => Array.from({ length: PROBES }, (_, i) => probeOf(hash32(id), i));

function setBits(filter: Buffer, hash: number): void {
  for (let i = 0; i < PROBES; i++) {
    const bit = probeOf(hash, i) % (filter.length * 8);
    filter[bit >> 3] = (filter[bit >> 3] as number) | (1 << (bit & 7));
  }
}

export function idFilterOf(...hashesOfIds: Int32Array[]): Buffer {
  const filter = Buffer.alloc(Math.min(sum(hashesOfIds.map(({ length }) => length)), MAX_BYTES));
  for (const hashes of hashesOfIds) for (const hash of hashes) setBits(filter, hash);
  return filter;
}
