export const FIRST_MODERN_VERSION = "2026-07-28";
/** How a gateway serves a request that has no version header. */
export const HEADERLESS_VERSION = "2025-03-26";
export const FIRST_VERSION_WITH_HEADER = "2025-06-18";
export const PUBLISHED_VERSIONS: readonly string[] = [
  "2024-11-05",
  HEADERLESS_VERSION,
  FIRST_VERSION_WITH_HEADER,
  "2025-11-25",
  FIRST_MODERN_VERSION,
];

/** Shown for a request that is known to be legacy, and no more. */
export const LEGACY_ERA = "2025-era";
export const UNKNOWN_VERSION = "unknown";

export type Era = "legacy" | "modern";

const DATE_SHAPED = /^\d{4}-\d{2}-\d{2}$/;

/** Versions are text from strangers: only those shaped like dates have an order or an era. */
export const isDated = (version: string | undefined): version is string =>
  version?.length === 10 && DATE_SHAPED.test(version);

export const isModern = (version: string | undefined): boolean => isDated(version) && version >= FIRST_MODERN_VERSION;

export const isLegacy = (version: string | undefined): boolean =>
  version === LEGACY_ERA || (isDated(version) && version < FIRST_MODERN_VERSION);

export const isNewer = (version: string | undefined, than: string | undefined): boolean =>
  isDated(version) && isDated(than) && version > than;

const displayRank = (version: string): number =>
  isDated(version) ? 0 : version === LEGACY_ERA ? 2 : version === UNKNOWN_VERSION ? 3 : 1;

/** Newest first, then whatever has no order. */
export const byNewest = (a: string, b: string): number =>
  displayRank(a) - displayRank(b) || (a < b ? 1 : a > b ? -1 : 0);

/**
 * What a `supported` list in an answer says of a version. Dual-era servers list only their modern
 * versions, so a list without legacy versions says nothing about them.
 */
export function listedAsServed(supported: readonly string[], version: string): boolean | undefined {
  if (supported.includes(version)) return true;
  return isLegacy(version) && !supported.some(isLegacy) ? undefined : false;
}

export type Hue = "green" | "blue" | "amber" | "orange" | "purple" | "teal" | "pink" | "grey";

const HUES: ReadonlyMap<string, Hue> = new Map([
  ["2026-07-28", "green"],
  ["2025-11-25", "blue"],
  ["2025-06-18", "amber"],
  ["2025-03-26", "orange"],
  ["2024-11-05", "purple"],
]);

/** Each version has one colour everywhere, on screen and on paper. */
export const hueOf = (version: string): Hue =>
  HUES.get(version) ?? (isModern(version) ? "teal" : isDated(version) ? "pink" : "grey");
