import { MINUTE } from "@/lib/base/time";
import type { BlockHead } from "../blocks/head";

const FORGET_AFTER = 3 * MINUTE;

/** Remembers something worked out from a block for as long as it is asked for. Blocks never change, so it is never stale. */
export class BlockMemo<Value> {
  private readonly entries = new Map<number, { block: BlockHead; value: Value; isUsed: boolean }>();

  constructor() {
    setInterval(() => this.sweep(), FORGET_AFTER / 2).unref();
  }

  get({ id, size, firstAt, lastAt }: BlockHead): Value | undefined {
    const entry = this.entries.get(id);
    // A restored database hands out its ids again.
    if (entry?.block.size !== size || entry.block.firstAt !== firstAt || entry.block.lastAt !== lastAt)
      return undefined;
    entry.isUsed = true;
    return entry.value;
  }

  set({ id, size, firstAt, lastAt }: BlockHead, value: Value): Value {
    this.entries.set(id, { block: { id, size, firstAt, lastAt }, value, isUsed: true });
    return value;
  }

  forget(blocks: BlockHead[]): void {
    for (const { id } of blocks) this.entries.delete(id);
  }

  private sweep(): void {
    for (const [id, entry] of this.entries) {
      if (entry.isUsed) entry.isUsed = false;
      else this.entries.delete(id);
    }
  }
}
