import { Readable } from "node:stream";
import { afterAll, beforeAll } from "vitest";
import { DAY, floorTo, HOUR } from "@/lib/base/time";
import { register } from "@/lib/gateways/register";
import { readFile } from "@/lib/ingest/read-file";
import { ingest } from "@/lib/ingest/uploads";
import { DUTIES } from "@/lib/jobs/duties";
import { runWorker } from "@/lib/jobs/worker";
import { AWS_SOURCES, RECORDS } from "@/lib/simulator/records";
import { Script } from "@/lib/simulator/script";
import { summarise } from "@/lib/traffic/reads/summary";
import { mergeSightings } from "@/lib/traffic/sighting";

export const MODERN = "2026-07-28";
export const [V0326, V0618, V1125] = ["2025-03-26", "2025-06-18", "2025-11-25"];
export const LEGACY = [V0326, V0618, V1125];
export const START = floorTo(Date.now(), DAY) - 60 * DAY;
export const TESTER = { id: "tester", name: "Tester" };

export const uniqueName = (prefix) => `${prefix}-${crypto.randomUUID().slice(-10)}`;
export const jsonLines = (records) => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;
export const recordsOf = (calls, sources = AWS_SOURCES) => sources.flatMap((source) => calls.flatMap(RECORDS[source]));
export const streamOf = (content) => Readable.from([Buffer.from(content)]);
export const script = (name, build = "1.0.0", more = {}) => new Script({ name, build, ...more });

/** Runs the worker, by default only its folding, for as long as the file's tests. */
export function withWorker(duties = DUTIES.slice(0, 1)) {
  const stop = new AbortController();
  let running;
  beforeAll(() => {
    running = runWorker(stop.signal, duties);
  });
  afterAll(() => {
    stop.abort();
    return running;
  });
}

/** A script's lines as calls, a second and a bit apart. */
export function play(
  { lines },
  { gateway = "test-gateway", at = START + HOUR, caller = "caller", token = uniqueName("token"), every = 1100 } = {},
) {
  return lines.map((line, i) => ({
    ...line,
    gateway,
    time: at + i * every,
    latency: 30,
    requestId: crypto.randomUUID(),
    traceId: crypto.randomUUID().replaceAll("-", ""),
    identity: caller ? { caller, tokenId: token } : undefined,
  }));
}

/** Parses a file without a database. */
export async function parse(content, gateway = "given") {
  const byId = new Map();
  const keep = async (gateway, sightings) => {
    for (const sighting of sightings) {
      const known = byId.get(sighting.requestId);
      byId.set(sighting.requestId, { ...(known ? mergeSightings(known, sighting) : sighting), gateway });
    }
  };
  const receipt = await readFile(content[Symbol.asyncIterator] ? content : streamOf(content), {
    gateway: gateway ?? undefined,
    keep,
  });
  return { receipt, requests: JSON.parse(JSON.stringify([...byId.values()])) };
}

/** A fresh gateway. Needs `withWorker`. */
export async function newGateway(supportedVersions) {
  const id = uniqueName(uniqueName("gw"));
  const { key } = await register(TESTER, {
    id,
    driver: "manual",
    history: supportedVersions ? [{ since: START, supportedVersions }] : [],
  });
  const upload = (content) => ingest(TESTER, streamOf(content), { gateway: id, name: "test", wait: true });
  const range = { from: START, to: Date.now() + DAY };
  return {
    id,
    key,
    range,
    upload,
    send: (calls, sources?) =>
      upload(
        jsonLines(
          recordsOf(
            calls.flat().map((call) => ({ ...call, gateway: id })),
            sources,
          ),
        ),
      ),
    summary: (filter = {}) => summarise(id, { ...range, ...filter }),
  };
}
