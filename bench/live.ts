import { setTimeout as sleep } from "node:timers/promises";
import { itemAt, sum } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { DAY, HOUR, hourOf, iso, MINUTE, SECOND } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { type Call, RECORDS } from "@/lib/simulator/records";
import { getSeries, getSummary } from "@/lib/traffic/schemas";
import type { Installation } from "@/scripts/installation";
import { connectionsIn, FLEET, store } from "./fleet";
import { beginTable, inMilliseconds, percentiles, report, standing, watchMemory } from "./measure";

const RATE = 2000;
const PUSH_EVERY = SECOND / 4;
const LOOK_EVERY = SECOND / 10;

/** The calls of each quarter second from `from` on. About 190 connections open a second, each with its own token. */
function* stream(gateway: string, from: number): Generator<Call[], never> {
  const personas = FLEET.map((persona) => ({
    ...persona,
    release: (_: number, user: number) => persona.release(1, user),
  }));
  const endless = { gateway, from: 0, to: HOUR, requests: 1e10, modernSince: 0, personas, seed: 2 };
  const connections = connectionsIn(history(endless));
  const due = new Map<number, Call[]>();
  for (let tick = 0, made = 0; ; tick++) {
    while (made < ((tick + 1) * RATE * PUSH_EVERY) / SECOND) {
      const calls: Call[] = connections.next().value;
      const shift = Math.floor((made * SECOND) / RATE) - itemAt(calls, 0).time;
      for (const call of calls)
        due
          .getOrInsertComputed(Math.floor((call.time + shift) / PUSH_EVERY), () => [])
          .push({
            ...call,
            time: from + call.time + shift,
          });
      made += calls.length;
    }
    yield due.get(tick) ?? [];
    due.delete(tick);
  }
}

function deliveryOf(calls: Call[], i: number): { body: Buffer; size: number } {
  const records = calls
    .flatMap(RECORDS.cloudtrail)
    .map((record) => ({ data: Buffer.from(JSON.stringify(record)).toString("base64") }));
  return {
    body: Buffer.from(JSON.stringify({ requestId: `delivery-${i}`, timestamp: Date.now(), records })),
    size: calls.length,
  };
}

/** Pushes at a steady rate, late in an hour that already holds `minutesBefore` of it, while someone watches the charts. */
export async function benchLive(
  erawatch: Installation,
  gatewayId: string,
  minutesBefore: number,
  duration: number,
): Promise<void> {
  const hourEnd = hourOf(Date.now());
  const ticks = stream(gatewayId, hourEnd - duration - minutesBefore * MINUTE);
  function* before(): Generator<Call> {
    for (let tick = 0; tick < (minutesBefore * MINUTE) / PUSH_EVERY; tick++) yield* ticks.next().value;
  }
  await store(gatewayId, before());
  // Encoded beforehand, since a real sender has cores of its own.
  const deliveries = Array.from({ length: duration / PUSH_EVERY }, (_, i) => deliveryOf(ticks.next().value, i));

  const call = { params: { gatewayId }, query: { from: iso(hourEnd - 30 * DAY), to: iso(hourEnd) } };
  const reads = [
    async () => sum((await erawatch.api(getSeries, call)).points.map(({ requests }) => requests)),
    async () => (await erawatch.api(getSummary, call)).requests,
  ];
  let total = await itemAt(reads, 0)();
  const started = performance.now();
  const awaited = deliveries.map(({ size }, i) => {
    total += size;
    return { total, dueAt: started + i * PUSH_EVERY };
  });

  const memory: string[] = [];
  async function push(): Promise<void> {
    let peak = watchMemory([erawatch.server?.pid]);
    for (const [i, { body }] of deliveries.entries()) {
      await sleep(Math.max(0, started + i * PUSH_EVERY - performance.now()));
      const headers = { "x-amz-firehose-access-key": erawatch.token, "content-type": "application/json" };
      const response = await fetch(`${erawatch.url}/api/v1/ingest/firehose`, {
        method: "POST",
        headers,
        body: body as BodyInit,
      });
      const answer = await response.text();
      if (!response.ok) throw new Error(`A push was answered ${response.status}: ${answer}`);
      if ((i + 1) % (deliveries.length / 4) !== 0) continue;
      memory.push(peak());
      peak = watchMemory([erawatch.server?.pid]);
    }
    peak();
  }

  const delays: number[] = [];
  const readTimes: number[][] = reads.map(() => []);
  async function watch(): Promise<void> {
    for (let look = 0; delays.length < awaited.length; look++) {
      const asked = performance.now();
      const shown = await itemAt(reads, look % 2)();
      const now = performance.now();
      itemAt(readTimes, look % 2).push(now - asked);
      if (shown > total || now - started > 5 * duration) throw new Error(`Sent ${total} requests and read ${shown}`);
      for (const { total, dueAt } of awaited.slice(delays.length)) if (total <= shown) delays.push(now - dueAt);
      await sleep(LOOK_EVERY);
    }
  }
  await Promise.all([push(), watch()]);

  const rate = Math.round(sum(deliveries.map(({ size }) => size)) / (duration / SECOND));
  const title = `Live: ${formatCount(rate)} requests a second for ${duration / SECOND} s, after ${minutesBefore} minutes of the same`;
  beginTable(title, "Measure", "Median", "95th percentile", "Limit at the 95th", "Result");
  const row = (what: string, times: number[], limits: string, bar: number, goal?: number): void => {
    const { median, p95 } = percentiles(times);
    report(
      what,
      inMilliseconds(median),
      inMilliseconds(p95),
      limits,
      standing((limit) => p95 < limit, bar, goal),
    );
  };
  row("From push to chart", delays, "Bar 2 s", 2 * SECOND);
  row("Adoption series", itemAt(readTimes, 0), "Bar 100 ms, goal 50 ms", 100, 50);
  row("Table of clients", itemAt(readTimes, 1), "Bar 100 ms, goal 50 ms", 100, 50);
  console.log(`\nThe server's peak memory in each quarter of the run: ${memory.join(", ")}.`);
}
