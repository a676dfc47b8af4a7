import { once } from "node:events";
import { createReadStream, mkdtempDisposableSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { itemAt, sum } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { getSummary, type Summary } from "@/lib/traffic/schemas";
import { Installation } from "@/scripts/installation";
import { type Log, writeLog } from "./log-files";
import { beginTable, inSeconds, report, seconds, standing, watchMemory } from "./measure";
import { type Counts, checkAgreement, PEERS, runPeers } from "./peers";

const GATEWAY = "bench-ingest";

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

/** From a file to a summary that has all of it, on a server that is fresh but for the `earlier` file. */
async function ingestOnce(
  send: (typeof WAYS)[string],
  path: string,
  requests: number,
  earlier?: string,
): Promise<Ingested> {
  await using erawatch = new Installation();
  await erawatch.start();
  if (earlier) await send(erawatch, earlier, []);
  const read = (): Promise<Summary> => erawatch.api(getSummary, { params: { gatewayId: GATEWAY }, query: {} });
  const pids = [erawatch.server?.pid];
  const peak = watchMemory(pids);
  const time = await seconds(() => send(erawatch, path, pids).then(read));
  const [memory, summary] = [peak(), await read()];
  if (summary.requests !== requests) throw new Error(`Wrote ${requests} requests and read ${summary.requests}`);
  return { time, memory, summary };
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
  const ways = Object.keys(WAYS).map((way) => `\`${way}\``);
  beginTable(
    "From a file to the charts",
    "Records",
    "Requests",
    ...ways,
    ...PEERS,
    "Of DuckDB's time: bar 5x, goal 2x",
  );
  using scratch = mkdtempDisposableSync(join(tmpdir(), "erawatch-bench-"));

  async function bench(
    title: string,
    log: Log,
    { compare, earlier }: { compare?: boolean; earlier?: string } = {},
  ): Promise<void> {
    using own = mkdtempDisposableSync(join(scratch.path, "run-"));
    const path = join(own.path, "log");
    const requests = await writeLog(path, GATEWAY, log);
    const ours: Ingested[] = [];
    // A folder cannot be posted.
    for (const send of Object.values(WAYS).slice(0, log.form === "trailFolder" ? 1 : undefined))
      ours.push(await ingestOnce(send, path, requests, earlier));
    const theirs = compare ? await compareWithPeers(path, own.path, ours) : ["", "", ""];
    const figures = ways.map((_, i) => (ours[i] ? `${inSeconds(ours[i].time)}, ${ours[i].memory}` : ""));
    report(`${formatCount(log.megabytes)} MB of ${title}`, formatCount(requests), ...figures, ...theirs);
  }

  const application: Log = { source: "application", form: "lines", megabytes };
  const cloudTrail: Log = { source: "cloudtrail", form: "lines", megabytes: megabytes / 4 };
  const earlier = join(scratch.path, "earlier");
  await writeLog(earlier, "bench-earlier", application);
  await bench("application logs", application, { compare: true });
  await bench("the same, on a server that has ingested before", application, { compare: true, earlier });
  await bench("the same from `aws logs tail`", { ...application, form: "tail" });
  await bench("the same from `filter-log-events`", { ...application, form: "eventList" });
  await bench("application logs", { ...application, megabytes: 2 });
  await bench("CloudTrail events", cloudTrail);
  await bench("the same as a trail's bucket holds them", { ...cloudTrail, form: "trailFolder" });
}
