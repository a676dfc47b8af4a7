/** FNV-1a, with a final mix so that every bit depends on every character. */
export function hash32(text: string, seed: number = 0x811c9dc5): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

/** Wide enough to stand for the text itself, and narrow enough that a sum of two is exact. */
export const hash52 = (text: string): number => (hash32(text, 0x2f0b4c47) >>> 12) * 2 ** 32 + (hash32(text) >>> 0);

export function hashesOf(texts: readonly string[]): Int32Array {
  const hashes = new Int32Array(texts.length);
  for (let i = 0; i < texts.length; i++) hashes[i] = hash32(texts[i] as string);
  return hashes;
}
