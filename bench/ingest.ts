import { once } from "node:events";
import { createReadStream, createWriteStream, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { formatCount } from "@/lib/base/format";
import { DAY, hourOf } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { PERSONAS, type Persona, smallPersonas } from "@/lib/simulator/personas";
import { type AwsSource, RECORDS } from "@/lib/simulator/records";
import { getSummary } from "@/lib/traffic/schemas";
import { Installation } from "@/scripts/installation";
import { report, seconds, watchMemory } from "./measure";

export const FLEET: Persona[] = [...PERSONAS, ...smallPersonas(200 - PERSONAS.length)];

const GATEWAY = "bench-ingest";
const BYTES_PER_REQUEST: Record<AwsSource, number> = { application: 3450, spans: 900, cloudtrail: 1000, waf: 550 };

async function writeLog(path: string, source: AwsSource, megabytes: number): Promise<number> {
  const to = hourOf(Date.now());
  const requests = (megabytes * 1e6) / BYTES_PER_REQUEST[source];
  let written = 0;
  function* lines(): Generator<string> {
    for (const call of history({
      gateway: GATEWAY,
      from: to - 7 * DAY,
      to,
      requests,
      modernSince: to - 5 * DAY,
      personas: FLEET,
    })) {
      written++;
      yield RECORDS[source](call)
        .map((record) => `${JSON.stringify(record)}\n`)
        .join("");
    }
  }
  await pipeline(lines, createWriteStream(path, { highWaterMark: 2 ** 20 }));
  return written;
}

const WAYS: Record<string, (erawatch: Installation, path: string, pids: (number | undefined)[]) => Promise<unknown>> = {
  "erawatch ingest"(erawatch, path, pids) {
    const command = erawatch.spawn(["ingest", path]);
    pids.push(command.pid);
    return once(command, "exit");
  },
  async "POST /ingest"(erawatch, path) {
    const upload = request(`${erawatch.url}/api/v1/ingest?wait=true`, {
      method: "POST",
      headers: { authorization: `Bearer ${erawatch.token}` },
    });
    const [[response]] = await Promise.all([
      once(upload, "response"),
      pipeline(createReadStream(path, { highWaterMark: 2 ** 20 }), upload),
    ]);
    return text(response);
  },
};

/** From a file to a summary that has all of it, on a fresh server each time. */
export async function benchIngest(source: AwsSource, megabytes: number): Promise<void> {
  const holder = new Installation();
  const path = join(holder.folder, "log.jsonl");
  try {
    const requests = await writeLog(path, source, megabytes);
    for (const [way, send] of Object.entries(WAYS)) {
      const erawatch = new Installation();
      try {
        await erawatch.start();
        const pids = [erawatch.server?.pid];
        const peak = watchMemory(pids);
        const time = await seconds(async () => {
          await send(erawatch, path, pids);
          const summary = await erawatch.api(getSummary, { params: { gatewayId: GATEWAY }, query: {} });
          if (summary.requests !== requests) throw new Error(`Wrote ${requests} requests and read ${summary.requests}`);
        });
        report(
          `${megabytes} MB ${source}, ${formatCount(requests)} requests, ${way}`,
          `${time.toFixed(2).padStart(7)} s  ${peak()}`,
        );
      } finally {
        await erawatch.remove();
      }
    }
  } finally {
    rmSync(holder.folder, { recursive: true });
  }
}
