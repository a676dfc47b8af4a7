import { hash32 } from "../hash";

/* A Bloom filter of a block's request ids and trace ids, so that a search by id opens few blocks. */

const PROBES = 4;
/** So that it fits one page of the database. */
const MAX_BYTES = 7800;

/** Taken modulo a filter's length in bits, these are the bits that an id sets. */
export function probesOf(id: string): number[] {
  const hash = hash32(id);
  const stride = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) | 1;
  const probes: number[] = [];
  for (let i = 0; i < PROBES; i++) probes.push((hash + Math.imul(i, stride)) >>> 2);
  return probes;
}

export function idFilterOf(ids: string[]): Buffer {
  const filter = Buffer.alloc(Math.min(ids.length, MAX_BYTES));
  for (const id of ids) {
    for (const probe of probesOf(id)) {
      const bit = probe % (filter.length * 8);
      filter[bit >> 3] = (filter[bit >> 3] as number) | (1 << (bit & 7));
    }
  }
  return filter;
}
