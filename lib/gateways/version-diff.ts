export interface VersionDiff {
  added: string[];
  removed: string[];
  kept: string[];
}

export const diffVersions = (before: readonly string[], after: readonly string[]): VersionDiff => ({
  added: after.filter((version) => !before.includes(version)),
  removed: before.filter((version) => !after.includes(version)),
  kept: after.filter((version) => before.includes(version)),
});

/** Empty if nothing differs. */
export const describeDiff = ({ added, removed }: VersionDiff): string =>
  [...added.map((version) => `+${version}`), ...removed.map((version) => `−${version}`)].join(" ");
