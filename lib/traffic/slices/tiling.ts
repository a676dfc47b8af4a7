import { itemAt } from "@/lib/base/collections";
import { DAY, floorTo, HOUR, MINUTE, type Range, SECOND } from "@/lib/base/time";

/** Time is a tree of these lengths. None is under a second, within which a coarse clock leaves the order open. */
export const GRAINS: readonly number[] = [SECOND, 2 * SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY];
const SLICE_GRAINS = GRAINS.filter((grain) => grain <= HOUR).reverse();

export const lengthOf = ({ from, to }: Range): number => to - from;
export const nodeAt = (time: number, grain: number): Range => ({
  from: floorTo(time, grain),
  to: floorTo(time, grain) + grain,
});
export const finerThan = (grain: number): number | undefined => GRAINS.findLast((each) => each < grain);

/** A leaf of the tree: an hour, cut until each part holds few requests. It is what gets folded, and is never joined up again. */
export interface Slice extends Range {
  size: number;
}

/** Says which slice a moment belongs to, or would if it had requests. */
export class Tiling {
  /** @param slices In order, with none left out between them. */
  constructor(readonly slices: Slice[]) {}

  /** The position of the first slice that starts after that time. */
  positionAfter(time: number): number {
    let [low, high] = [0, this.slices.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (itemAt(this.slices, middle).from <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  sliceAt(time: number): Slice {
    const position = this.positionAfter(time);
    const [before, after] = [this.slices[position - 1], this.slices[position]];
    if (before && time < before.to) return before;
    const isFree = ({ from, to }: Range): boolean => from >= (before?.to ?? from) && to <= (after?.from ?? to);
    return { ...nodeAt(time, SLICE_GRAINS.find((grain) => isFree(nodeAt(time, grain))) ?? SECOND), size: 0 };
  }
}

/** The slices that a slice becomes with these requests, each with its own, in order. */
export function cut<Item extends { time: number }>(
  { from, to }: Range,
  requests: Item[],
  limit: number,
): (Range & { requests: Item[] })[] {
  const grain = finerThan(to - from);
  if (requests.length <= limit || grain === undefined) return [{ from, to, requests }];
  return [...Map.groupBy(requests, ({ time }) => floorTo(time, grain))].flatMap(([start, own]) =>
    cut(nodeAt(start, grain), own, limit),
  );
}
