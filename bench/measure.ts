import { readFileSync } from "node:fs";
import { itemAt, sum } from "@/lib/base/collections";

/** Prints a row of a Markdown table. */
export function report(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function beginTable(title: string, ...columns: string[]): void {
  console.log(`\n### ${title}\n`);
  report(...columns);
  console.log(`|${"---|".repeat(columns.length)}`);
}

export const inMilliseconds = (time: number): string => `${time.toFixed(time < 20 ? 1 : 0)} ms`;
export const inSeconds = (time: number): string => `${time.toFixed(1)} s`;

/** How a figure stands against its bar and its goal. */
export const standing = (meets: (limit: number) => boolean, bar: number, goal?: number): string =>
  goal !== undefined && meets(goal) ? "Goal met" : meets(bar) ? "Bar met" : "**Bar missed**";

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export function percentiles(times: number[]): { median: number; p95: number } {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number => itemAt(sorted, Math.ceil(share * sorted.length) - 1);
  return { median: at(0.5), p95: at(0.95) };
}

/** Slow work gets fewer runs: this many seconds' worth, and at least three. */
const PATIENCE = 2;

/** In milliseconds, after a few runs to warm up. `rest` follows each run, and is not timed. */
export async function timesOf(
  work: () => Promise<unknown>,
  runs: number = 30,
  rest?: () => Promise<unknown>,
): Promise<{ median: number; p95: number }> {
  const once = (): Promise<number> => seconds(work).finally(rest);
  for (let run = 0, spent = 0; run < runs / 3 && spent < PATIENCE / 4; run++) spent += await once();
  const times: number[] = [];
  while (times.length < runs && (times.length < 3 || sum(times) < PATIENCE * 1000)) times.push((await once()) * 1000);
  return percentiles(times);
}

export async function latency(what: string, ...timing: Parameters<typeof timesOf>): Promise<void> {
  const { median, p95 } = await timesOf(...timing);
  report(what, inMilliseconds(median), inMilliseconds(p95));
}

/** Proportional set size, which counts the pages that processes share once. Linux only. */
function megabytesOf(pid: number | undefined): number {
  try {
    return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** Watches the processes' memory until the returned function is called, which gives their peak together. */
export function watchMemory(pids: (number | undefined)[]): () => string {
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, sum(pids.map(megabytesOf)));
  }, 250);
  return () => {
    clearInterval(timer);
    return peak > 0 ? `${Math.round(peak)} MB` : "not measured";
  };
}
