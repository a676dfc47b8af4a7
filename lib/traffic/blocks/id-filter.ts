import { hash32 } from "../hash";

/* A Bloom filter of a block's request ids and trace ids, so that a search by id opens few blocks. */

const PROBES = 4;
/** So that it fits one page of the database. */
const MAX_BYTES = 7800;

const probeOf = (hash: number, i: number): number =>
  (hash + Math.imul(i, Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) | 1)) >>> 2;

/** Taken modulo a filter's length in bits, these are the bits that an id sets. */
export const probesOf = (id: string): number[] => Array.from({ length: PROBES }, (_, i) => probeOf(hash32(id), i));

export function idFilterOf(ids: string[]): Buffer {
  const filter = Buffer.alloc(Math.min(ids.length, MAX_BYTES));
  const bits = filter.length * 8;
  for (const id of ids) {
    const hash = hash32(id);
    for (let i = 0; i < PROBES; i++) {
      const bit = probeOf(hash, i) % bits;
      filter[bit >> 3] = (filter[bit >> 3] as number) | (1 << (bit & 7));
    }
  }
  return filter;
}
