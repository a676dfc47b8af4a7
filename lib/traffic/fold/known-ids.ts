import type { Sql } from "@/lib/base/sql";
import type { BlockHead } from "../blocks/head";
import { readRequestIds } from "../blocks/read.sql";
import type { WrittenBlock } from "../blocks/write.sql";
import { hashesOf } from "../hash";
import { BlockMemo } from "./block-memo";

/* Finds the blocks that hold given request ids among millions, at four bytes of memory each and with no index to write. */

const hashes = new BlockMemo<Int32Array>();

export function noteReplaced(former: BlockHead[], current: WrittenBlock[]): void {
  hashes.forget(former);
  for (const block of current) hashes.set(block, block.idHashes);
}

/** All the blocks that hold one of the ids, and now and then one that does not. */
export async function blocksHolding(sql: Sql, blocks: BlockHead[], ids: string[]): Promise<BlockHead[]> {
  if (blocks.length === 0) return [];
  const wanted = new Set(hashesOf(ids));
  // A bit for each of a million prefixes, which fits the processor's cache and spares the set nearly every look-up.
  const sieve = new Int32Array(2 ** 15);
  for (const hash of wanted) sieve[hash >>> 17] = (sieve[hash >>> 17] as number) | (1 << (hash >>> 12));

  function holdsOne(held: Int32Array): boolean {
    for (let i = 0; i < held.length; i++) {
      const hash = held[i] as number;
      if ((sieve[hash >>> 17] as number) & (1 << (hash >>> 12)) && wanted.has(hash)) return true;
    }
    return false;
  }

  const found: BlockHead[] = [];
  for (const block of blocks) {
    if (holdsOne(hashes.get(block) ?? hashes.set(block, hashesOf(await readRequestIds(sql, block))))) found.push(block);
  }
  return found;
}
