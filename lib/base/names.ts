let collator: Intl.Collator | undefined;

/** The order that people expect, with `job-2` before `job-10`. */
export function compareNames(a: string, b: string): number {
  // Making one takes 20 ms, which most commands can do without.
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(a, b);
}

/** Whether what was typed in a search box is among the words. */
export const mentions = (words: readonly (string | null | undefined)[], search: string): boolean =>
  words.join(" ").toLowerCase().includes(search.trim().toLowerCase());
