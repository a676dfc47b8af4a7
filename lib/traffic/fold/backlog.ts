import { itemAt, sum } from "@/lib/base/collections";
import { type Owed, type OwedOfType, ofType, readOwed } from "@/lib/base/outbox";
import { inTransaction, type Sql } from "@/lib/base/sql";
import { hourOf } from "@/lib/base/time";
import type { BlockHead } from "../blocks/head";
import { deleteUnfolded, insertSorted, readUnfolded } from "../blocks/unfolded.sql";
import { LATEST_TIME } from "../sighting";
import { sliceAt, tilingOf } from "../slices/slices.sql";
import type { Slice } from "../slices/tiling";
import { foldWindow, type Window } from "./fold-window";
import { type Edit, editsFor } from "./merge";

export interface Pace {
  /** A slice with more requests is cut, which bounds what one late record costs. */
  slice: number;
  /** Records are taken in, and slices folded, about this many at a time, which bounds memory. */
  batch: number;
}

const WINDOW_SLICES = 200;
const ALWAYS = Number.POSITIVE_INFINITY;

/** A gateway's unfolded records and stale slices, worked off in order of time. */
export class Backlog {
  private edits: Edit[] = [];

  constructor(
    private readonly sql: Sql,
    private readonly gatewayKey: number,
    private readonly pace: Pace,
    private unfolded: BlockHead[],
    private marks: OwedOfType<"refold">[],
    private readonly frozenBefore: number,
  ) {}

  /** Yields, after each window, the work that it causes. With `isAwaited`, nothing is left for later. */
  async *fold(isAwaited: boolean): AsyncGenerator<Owed[]> {
    const { sql, gatewayKey } = this;
    while (this.unfolded.length > 0) {
      const { blocks, until } = await this.nextBatch();
      const records = (await readUnfolded(sql, blocks)).filter(({ time }) => time >= this.frozenBefore);
      this.edits = await editsFor(
        sql,
        gatewayKey,
        records.filter(({ time }) => time < until),
      );
      yield* this.foldBefore(until, false);
      // Last, so that after a crash they are merged again, which does no harm.
      await inTransaction(sql, async () => {
        await deleteUnfolded(sql, blocks);
        this.unfolded.push(
          ...(await insertSorted(
            sql,
            gatewayKey,
            records.filter(({ time }) => time >= until),
          )),
        );
      });
    }
    // Touch-ups wait for the last batch even so, or each batch would refold the slices of the few before it.
    if (isAwaited) this.marks = ofType(await readOwed(sql, gatewayKey), "refold");
    yield* this.foldBefore(ALWAYS, isAwaited);
  }

  /**
   * The earliest blocks. Their records from `until` on mingle with those of other blocks, and are put back in order:
   * so however an upload is shuffled, its slices are folded one after another.
   */
  private async nextBatch(): Promise<{ blocks: BlockHead[]; until: number }> {
    this.unfolded.sort((a, b) => a.firstAt - b.firstAt);
    let total = 0;
    const tooMany = this.unfolded.findIndex(({ size }, i) => {
      total += size;
      return i > 0 && total > this.pace.batch;
    });
    if (tooMany < 0) return { blocks: this.unfolded.splice(0), until: ALWAYS };

    const { firstAt } = itemAt(this.unfolded, tooMany);
    const earlierHours = this.unfolded.findIndex((block) => block.firstAt >= hourOf(firstAt));
    if (earlierHours > 0) return { blocks: this.unfolded.splice(0, earlierHours), until: hourOf(firstAt) };
    return { blocks: this.unfolded.splice(0, tooMany), until: (await sliceAt(this.sql, this.gatewayKey, firstAt)).to };
  }

  private async *foldBefore(until: number, isAwaited: boolean): AsyncGenerator<Owed[]> {
    for (;;) {
      this.marks.sort((a, b) => a.event.at - b.event.at);
      const firstMark = this.marks[0]?.event.at ?? ALWAYS;
      if (this.edits.length === 0 && firstMark >= until) return;
      const caused = await foldWindow(this.sql, this.gatewayKey, await this.nextWindow(until), {
        sliceSize: this.pace.slice,
        isAwaited,
      });
      this.marks = this.marks.concat(ofType(caused, "refold"));
      yield caused;
    }
  }

  /** Takes the first slice that has work, and those that follow it while they have work too. */
  private async nextWindow(until: number): Promise<Window> {
    let [edits, marks] = [0, 0];
    const nextEdit = (): number => this.edits[edits]?.request.time ?? ALWAYS;
    const nextMark = (): number => this.marks[marks]?.event.at ?? ALWAYS;
    const next = (): number => Math.min(nextEdit(), nextMark());
    const tiling = await tilingOf(this.sql, this.gatewayKey, { from: next(), to: LATEST_TIME }, WINDOW_SLICES + 1);
    const slices: Slice[] = [];
    let following: Slice | undefined;

    do {
      const slice = tiling.sliceAt(next());
      const isFull = sum(slices.map(({ size }) => size)) + slice.size > this.pace.batch;
      if (slices.length > 0 && (isFull || (following && following.from < slice.from))) break;
      slices.push(slice);
      while (nextEdit() < slice.to) edits++;
      while (nextMark() < slice.to) marks++;
      following = tiling.slices[tiling.positionAfter(slice.from)];
    } while (slices.length < WINDOW_SLICES && (nextEdit() < ALWAYS || nextMark() < until));

    this.marks.splice(0, marks);
    return {
      from: itemAt(slices, 0).from,
      to: itemAt(slices, slices.length - 1).to,
      slices,
      edits: this.edits.splice(0, edits),
      hasLaterSlices: following !== undefined,
    };
  }
}
