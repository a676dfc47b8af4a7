import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import pg from "pg";
import { DAY, HOUR, iso } from "@/lib/base/time";
import { findInstallations } from "@/lib/server/postgres";
import { getSummary } from "@/lib/traffic/schemas";
import { expect, GATEWAY, test } from "./kit";

const VERSIONS = ["2025-06-18", "2025-11-25", "2026-07-28"];
const VICTIMS = ["server", "database process", "database", "both"];
const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.RUNS ?? 2);

async function ask(erawatch, text) {
  const client = new pg.Client(erawatch.databaseUrl).on("error", () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Issues every request id, and so knows what must be there and what may be. */
class Oracle {
  issued = new Map();
  acknowledged = new Set();
  statuses = new Map();
  start = Date.now() - DAY;

  batch() {
    return Array.from({ length: 40 }, () => {
      const [requestId, n] = [crypto.randomUUID(), this.issued.size];
      const request = {
        method: "POST",
        headers: { "mcp-protocol-version": VERSIONS[n % 3] },
        body: '{"method":"tools/list"}',
      };
      this.issued.set(requestId, VERSIONS[n % 3]);
      const time = iso(this.start + ((n * 7919) % (3 * HOUR)));
      return { time, requestId, gateway: GATEWAY, caller: `caller-${n % 7}`, request, response: { status: 200 } };
    });
  }
}

const WAYS = {
  "/api/v1/ingest/firehose": (lines) => ({ requestId: "r", records: lines.map((line) => ({ data: btoa(line) })) }),
  "/v1/logs": (lines) => ({
    resourceLogs: [{ scopeLogs: [{ logRecords: lines.map((stringValue) => ({ body: { stringValue } })) }] }],
  }),
  "/api/v1/ingest": (lines) => lines,
};

async function deliver(erawatch, oracle, path, batch, query = "") {
  const response = await fetch(`${erawatch.url}${path}${query}`, {
    method: "POST",
    headers: { authorization: `Bearer ${erawatch.token}`, "content-type": "application/json" },
    body: JSON.stringify(WAYS[path](batch.map((record) => JSON.stringify(record)))),
  }).catch(() => undefined);
  await response?.arrayBuffer().catch(() => {});
  const status =
    response?.status === 503 && !response.headers.has("retry-after") ? "bare 503" : (response?.status ?? "lost");
  // Firehose takes a reply without its length for a failure.
  if (response && path.endsWith("firehose")) expect(response.headers.get("content-length")).toMatch(/^\d+$/);
  oracle.statuses.set(status, (oracle.statuses.get(status) ?? 0) + 1);
  if (status === 200) for (const { requestId } of batch) oracle.acknowledged.add(requestId);
  return status === 200;
}

test("whatever is killed while senders retry, each acknowledged request is there once, and none is invented", async ({
  install,
}) => {
  test.skip(findInstallations().length === 0, "PGlite takes no pushes");
  test.setTimeout(ROUNDS * 150_000);
  const erawatch = install();
  await erawatch.start();
  const oracle = new Oracle();
  let isSending = true;

  const senders = Object.keys(WAYS).map(async (path, i) => {
    while (isSending) {
      const batch = oracle.batch();
      // One sender gives up at once, so its unanswered batches may or may not be stored.
      do await sleep(20);
      while (!(await deliver(erawatch, oracle, path, batch)) && i > 0 && isSending);
    }
  });
  const moreOf = async (status) => {
    const before = oracle.statuses.get(status) ?? 0;
    await expect
      .poll(() => oracle.statuses.get(status) ?? 0, { timeout: 60_000, intervals: [20] })
      .toBeGreaterThan(before + 5);
  };

  const round = fc.tuple(fc.shuffledSubarray(VICTIMS, { minLength: VICTIMS.length }), fc.nat(800));
  try {
    for (const [victims, delay] of await fc.sample(round, { seed: SEED, numRuns: ROUNDS })) {
      for (const victim of victims) {
        await moreOf(200);
        const processes = await ask(erawatch, "SELECT pid, backend_type FROM pg_stat_activity");
        await sleep(delay);
        if (victim === "database process") {
          // PostgreSQL then ends every connection and recovers from its log, while the server runs on.
          process.kill(processes.find((each) => each.backend_type === "checkpointer").pid, "SIGKILL");
          await expect
            .poll(
              () =>
                ask(erawatch, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'").then(
                  ([{ pid }]) => processes.every((old) => old.pid !== pid),
                  () => false,
                ),
              { timeout: 60_000 },
            )
            .toBe(true);
          continue;
        }
        if (victim !== "server") {
          process.kill(
            Number.parseInt(readFileSync(join(erawatch.folder, "data/postgres/postmaster.pid"), "utf8"), 10),
            "SIGKILL",
          );
          await moreOf(503);
        }
        // The server starts its database again by itself.
        if (victim === "database") continue;
        await erawatch.stop("SIGKILL");
        await erawatch.start();
      }
    }
    await moreOf(200);
  } finally {
    isSending = false;
    await Promise.all(senders);
  }
  expect(await deliver(erawatch, oracle, "/v1/logs", oracle.batch(), "?wait=true")).toBe(true);
  expect([...oracle.statuses.keys()].sort()).toEqual([200, 503, "lost"]);

  const stored = await ask(erawatch, "SELECT request_id::text AS id, version FROM request");
  const ids = new Set(stored.map(({ id }) => id));
  expect(stored).toHaveLength(ids.size);
  expect([...oracle.acknowledged].filter((id) => !ids.has(id))).toEqual([]);
  expect(stored.filter(({ id, version }) => oracle.issued.get(id) !== version)).toEqual([]);

  const range = { from: iso(oracle.start - 2 * DAY), to: iso(oracle.start + 2 * DAY) };
  const { requests, workingCalls } = await erawatch.api(getSummary, { params: { gatewayId: GATEWAY }, query: range });
  const recount = VERSIONS.map((version) => [version, stored.filter((row) => row.version === version).length]);
  expect([requests, workingCalls]).toEqual([stored.length, Object.fromEntries(recount)]);
});
