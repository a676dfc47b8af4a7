export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Like `flatMap`, which takes ten times as long over long lists. */
export function gather<Part, Item>(parts: Iterable<Part>, itemsOf: (part: Part) => readonly Item[]): Item[] {
  const items: Item[] = [];
  for (const part of parts) for (const item of itemsOf(part)) items.push(item);
  return items;
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

export function sum(numbers: Iterable<number | undefined>): number {
  let total = 0;
  for (const number of numbers) total += number ?? 0;
  return total;
}

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** For positions that the caller knows to exist, such as an index into a dictionary. */
export function itemAt<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item at position ${index}`);
  return item;
}

/** Lists each distinct value once and says where it stands. */
export class Dictionary<Value> {
  readonly values: Value[] = [];
  private readonly byIdentity = new Map<Value, number>();
  private readonly byContent = new Map<string, number>();

  indexOf(value: Value): number {
    const known = this.byIdentity.get(value);
    if (known !== undefined) return known;
    const content = JSON.stringify(value);
    let index = this.byContent.get(content);
    if (index === undefined) {
      index = this.values.push(value) - 1;
      this.byContent.set(content, index);
    }
    this.byIdentity.set(value, index);
    return index;
  }
}
