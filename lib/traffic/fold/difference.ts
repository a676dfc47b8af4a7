const sortKeys = (_: string, value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** What to delete and what to insert so that rows which did not change are not written again. */
export function difference<Row>(stored: Row[], wanted: Row[]): { stale: Row[]; fresh: Row[] } {
  if (stored.length === 0 || wanted.length === 0) return { stale: stored, fresh: wanted };
  const stale = new Map(stored.map((row) => [JSON.stringify(row, sortKeys), row]));
  const fresh = wanted.filter((row) => !stale.delete(JSON.stringify(row, sortKeys)));
  return { stale: [...stale.values()], fresh };
}
