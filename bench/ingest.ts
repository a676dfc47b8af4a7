import { once } from "node:events";
import { createReadStream, createWriteStream, rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { itemAt, sum } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { DAY, hourOf } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { type AwsSource, RECORDS } from "@/lib/simulator/records";
import { getSummary, type Summary } from "@/lib/traffic/schemas";
import { Installation } from "@/scripts/installation";
import { FLEET } from "./fleet";
import { beginTable, inSeconds, report, seconds, standing, watchMemory } from "./measure";
import { type Counts, checkAgreement, PEERS, runPeers } from "./peers";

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

interface Ingested {
  time: number;
  memory: string;
  summary: Summary;
}

/** From a file to a summary that has all of it, on a fresh server. */
async function ingestOnce(send: (typeof WAYS)[string], path: string, requests: number): Promise<Ingested> {
  const erawatch = new Installation();
  try {
    await erawatch.start();
    const read = (): Promise<Summary> => erawatch.api(getSummary, { params: { gatewayId: GATEWAY }, query: {} });
    const pids = [erawatch.server?.pid];
    const peak = watchMemory(pids);
    const time = await seconds(() => send(erawatch, path, pids).then(read));
    const [memory, summary] = [peak(), await read()];
    if (summary.requests !== requests) throw new Error(`Wrote ${requests} requests and read ${summary.requests}`);
    return { time, memory, summary };
  } finally {
    await erawatch.remove();
  }
}

async function compareWithPeers(path: string, folder: string, ours: Ingested[]): Promise<string[]> {
  const peers = await runPeers<"adoption">("logs", [path, folder]);
  for (const { requests, workingCalls } of ours.map(({ summary }) => summary)) {
    const counts: Counts = [["", requests - sum(Object.values(workingCalls))], ...Object.entries(workingCalls)];
    for (const { adoption } of peers)
      checkAgreement(
        "Adoption",
        counts,
        adoption.rows.map(([version, count]) => [String(version), Number(count)]),
      );
  }
  const times = peers.map(({ adoption }) => adoption.milliseconds / 1000);
  const factor = itemAt(ours, 0).time / itemAt(times, 0);
  return [...times.map(inSeconds), `${factor.toFixed(1)}x: ${standing((limit) => factor <= limit, 5, 2)}`];
}

export async function benchIngest(megabytes: number): Promise<void> {
  const files: [AwsSource, string, number][] = [
    ["application", "application logs", megabytes],
    ["application", "application logs", 2],
    ["cloudtrail", "CloudTrail events", megabytes / 4],
  ];
  const ways = Object.keys(WAYS).map((way) => `\`${way}\``);
  beginTable("From a file to the charts", "File", "Requests", ...ways, ...PEERS, "Of DuckDB's time: bar 5x, goal 2x");
  const { folder } = new Installation();
  const path = join(folder, "log.jsonl");
  try {
    for (const [i, [source, title, size]] of files.entries()) {
      const requests = await writeLog(path, source, size);
      const ours: Ingested[] = [];
      for (const send of Object.values(WAYS)) ours.push(await ingestOnce(send, path, requests));
      const theirs = i === 0 ? await compareWithPeers(path, folder, ours) : ["", "", ""];
      const figures = ours.map(({ time, memory }) => `${inSeconds(time)}, ${memory}`);
      report(`${formatCount(size)} MB of ${title}`, formatCount(requests), ...figures, ...theirs);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
