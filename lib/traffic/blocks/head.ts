import type { Columns } from "./schemas";

/** What is known of a block without reading it. A block never changes. */
export interface BlockHead {
  id: number;
  size: number;
  firstAt: number;
  lastAt: number;
}

export const HEAD = 'id, size, first_at AS "firstAt", last_at AS "lastAt"';

export const headOf = ({ times }: Columns): Omit<BlockHead, "id"> => ({
  size: times.length,
  firstAt: times.reduce((a, b) => Math.min(a, b)),
  lastAt: times.reduce((a, b) => Math.max(a, b)),
});

export const idsOf = (blocks: BlockHead[]): number[] => blocks.map(({ id }) => id);
