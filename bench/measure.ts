import { existsSync, readFileSync } from "node:fs";
import { itemAt, sum } from "@/lib/base/collections";

export function report(what: string, figure: string): void {
  console.log(`${what.padEnd(58)} ${figure}`);
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Median and 95th percentile, after a few runs to warm up. */
export async function latency(what: string, work: () => Promise<unknown>, runs: number = 30): Promise<void> {
  const times: number[] = [];
  for (let run = -Math.ceil(runs / 5); run < runs; run++) {
    const time = await seconds(work);
    if (run >= 0) times.push(time * 1000);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): string =>
    itemAt(times, Math.ceil(share * runs) - 1)
      .toFixed(1)
      .padStart(7);
  report(what, `${at(0.5)} ms median ${at(0.95)} ms p95`);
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
    return existsSync("/proc") ? `${Math.round(peak)} MB peak` : "";
  };
}
