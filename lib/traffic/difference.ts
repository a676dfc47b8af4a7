/** What to delete and what to insert so that rows which did not change are not written again. */
export function difference<Row>(
  stored: Row[],
  wanted: Row[],
  contentOf: (row: Row) => string,
): { stale: Row[]; fresh: Row[] } {
  if (stored.length === 0 || wanted.length === 0) return { stale: stored, fresh: wanted };
  const stale = new Map(stored.map((row) => [contentOf(row), row]));
  const fresh = wanted.filter((row) => !stale.delete(contentOf(row)));
  return { stale: [...stale.values()], fresh };
}
