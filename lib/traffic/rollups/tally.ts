import { Dictionary, itemAt } from "@/lib/base/collections";

/** How often a client did something of one kind, for one value of a dimension, and when first and last. */
export interface Cell<Kind> {
  clientId: number;
  value: string;
  kind: Kind;
  count: number;
  first: number;
  last: number;
}

export const NUMBERS_PER_CELL = 6;

/** Cells as stored, with times counted from the start of the bucket. */
export interface Packed<Kind> {
  values: string[];
  kinds: Kind[];
  numbers: number[];
}

const newMap = <Key, Value>(): Map<Key, Value> => new Map();

export class Tally<Kind> {
  private readonly kinds = new Dictionary<Kind>();
  private readonly byKind: Map<string, Map<number, Cell<Kind>>>[] = [];
  readonly cells: Cell<Kind>[] = [];

  add(clientId: number, value: string, kind: Kind, first: number, last: number = first, count: number = 1): void {
    this.count(this.kinds.indexOf(kind), clientId, value, first, last, count);
  }

  addAll(cells: Iterable<Cell<Kind>>): this {
    for (const { clientId, value, kind, first, last, count } of cells)
      this.add(clientId, value, kind, first, last, count);
    return this;
  }

  /** Without unpacking, which would make an object of each cell. */
  addPacked({ values, kinds, numbers }: Packed<Kind>, start: number, onlyClient?: number): void {
    const kindsAt = kinds.map((kind) => this.kinds.indexOf(kind));
    for (let at = 0; at < numbers.length; at += NUMBERS_PER_CELL) {
      const clientId = numbers[at] as number;
      if (onlyClient !== undefined && clientId !== onlyClient) continue;
      const first = start + (numbers[at + 4] as number);
      const last = first + (numbers[at + 5] as number);
      const value = values[numbers[at + 1] as number] as string;
      this.count(kindsAt[numbers[at + 2] as number] as number, clientId, value, first, last, numbers[at + 3] as number);
    }
  }

  private count(kindAt: number, clientId: number, value: string, first: number, last: number, count: number): void {
    this.byKind[kindAt] ??= new Map();
    const byClient = this.byKind[kindAt].getOrInsertComputed(value, newMap<number, Cell<Kind>>);
    const cell = byClient.get(clientId);
    if (cell) {
      cell.count += count;
      if (first < cell.first) cell.first = first;
      if (last > cell.last) cell.last = last;
    } else {
      const created = { clientId, value, kind: itemAt(this.kinds.values, kindAt), count, first, last };
      byClient.set(clientId, created);
      this.cells.push(created);
    }
  }
}

export function pack<Kind>(cells: Cell<Kind>[], start: number): Packed<Kind> {
  const values = new Map<string, number>();
  const kinds = new Dictionary<Kind>();
  const numbers: number[] = [];
  for (const { clientId, value, kind, count, first, last } of cells) {
    if (!values.has(value)) values.set(value, values.size);
    numbers.push(clientId, values.get(value) ?? 0, kinds.indexOf(kind), count, first - start, last - first);
  }
  return { values: [...values.keys()], kinds: kinds.values, numbers };
}

/** `at` is where the cell's numbers begin. */
export function cellAt<Kind>({ values, kinds, numbers }: Packed<Kind>, start: number, at: number): Cell<Kind> {
  const first = start + (numbers[at + 4] as number);
  return {
    clientId: numbers[at] as number,
    value: values[numbers[at + 1] as number] as string,
    kind: kinds[numbers[at + 2] as number] as Kind,
    count: numbers[at + 3] as number,
    first,
    last: first + (numbers[at + 5] as number),
  };
}

export function unpack<Kind>(packed: Packed<Kind>, start: number): Cell<Kind>[] {
  const cells: Cell<Kind>[] = [];
  for (let at = 0; at < packed.numbers.length; at += NUMBERS_PER_CELL) cells.push(cellAt(packed, start, at));
  return cells;
}

/** The cells of one kind, added up. A client may be listed more than once. */
export interface KindTotal<Kind> {
  kind: Kind;
  count: number;
  clientIds: number[];
}

/** Of the cells that are wanted. It makes no object of a cell, and looks none up. */
export function totalsByKind<Kind>(
  { values, kinds, numbers }: Packed<Kind>,
  isWanted: (clientId: number, value: string) => boolean,
): KindTotal<Kind>[] {
  const totals = kinds.map((kind): KindTotal<Kind> => ({ kind, count: 0, clientIds: [] }));
  for (let at = 0; at < numbers.length; at += NUMBERS_PER_CELL) {
    const clientId = numbers[at] as number;
    if (!isWanted(clientId, values[numbers[at + 1] as number] as string)) continue;
    const total = totals[numbers[at + 2] as number] as KindTotal<Kind>;
    total.count += numbers[at + 3] as number;
    total.clientIds.push(clientId);
  }
  return totals.filter(({ count }) => count > 0);
}
