import { execFile } from "node:child_process";
import { isDeepStrictEqual, promisify } from "node:util";

export const PEERS = ["DuckDB", "ClickHouse"] as const;

export interface Timed {
  milliseconds: number;
  rows: (string | number)[][];
}

/** Runs a job of `peers/run.mjs` on each engine in turn. */
export async function runPeers<Name extends string>(
  job: string,
  words: (string | number)[],
): Promise<Record<Name, Timed>[]> {
  const results: Record<Name, Timed>[] = [];
  for (const peer of PEERS) {
    const command = ["bench/peers/run.mjs", peer, job, ...words.map(String)];
    results.push(JSON.parse((await promisify(execFile)(process.execPath, command, { maxBuffer: 2 ** 26 })).stdout));
  }
  return results;
}

export type Counts = [name: string, count: number][];

function totals(counts: Counts): Map<string, number> {
  const byName = new Map<string, number>();
  for (const [name, count] of counts) if (count > 0) byName.set(name, (byName.get(name) ?? 0) + count);
  return byName;
}

/** A time is worth nothing for a wrong answer, so a difference ends the benchmark. */
export function checkAgreement(what: string, ours: Counts, theirs: Counts): void {
  const [a, b] = [totals(ours), totals(theirs)];
  if (a.size > 0 && isDeepStrictEqual(a, b)) return;
  const name = [...a.keys(), ...b.keys()].find((each) => a.get(each) !== b.get(each)) ?? "";
  throw new Error(`${what} differs: for "${name}" Erawatch has ${a.get(name)} and the peer ${b.get(name)}`);
}
