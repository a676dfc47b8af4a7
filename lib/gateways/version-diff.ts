export interface VersionDiff {
  added: string[];
  removed: string[];
}

export const diffVersions = (before: readonly string[], after: readonly string[]): VersionDiff => ({
  added: after.filter((version) => !before.includes(version)),
  removed: before.filter((version) => !after.includes(version)),
});

/** Empty if nothing differs. */
export const describeDiff = ({ added, removed }: VersionDiff): string =>
  [...added.map((version) => `+${version}`), ...removed.map((version) => `−${version}`)].join(" ");

export const isSameList = (a: readonly string[], b: readonly string[]): boolean =>
  describeDiff(diffVersions(a, b)) === "";

/** The newest revision that has begun. */
export const currentRevision = <Revision extends { since: number | string }>(
  oldestFirst: Revision[],
  now: number,
): Revision | undefined => oldestFirst.findLast(({ since }) => new Date(since).getTime() <= now);
