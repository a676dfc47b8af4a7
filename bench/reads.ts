import { itemAt } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { closePool, pool, query } from "@/lib/base/sql";
import { DAY, floorTo, iso, MINUTE, type Range } from "@/lib/base/time";
import { checkList, getGuide } from "@/lib/changes/schemas";
import { findGateway } from "@/lib/gateways/find";
import { registerGateway } from "@/lib/gateways/schemas";
import { Batcher } from "@/lib/ingest/batcher";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import { history, LEGACY_VERSIONS } from "@/lib/simulator/history";
import type { Call } from "@/lib/simulator/records";
import { seenThrough } from "@/lib/simulator/sightings";
import { appendSightings, settle } from "@/lib/traffic/append";
import {
  getBreakdown,
  getClientActivity,
  getSeries,
  getSources,
  getSummary,
  listConnections,
  listRequests,
} from "@/lib/traffic/schemas";
import { Installation } from "@/scripts/installation";
import { FLEET } from "./ingest";
import { latency, report, seconds } from "./measure";
import { benchScreens } from "./screens";

const GATEWAY = "bench-reads";

async function load(erawatch: Installation, range: Range, requests: number): Promise<Call | undefined> {
  const modernSince = range.from + 10 * DAY;
  const revisions = [
    { since: iso(range.from), supportedVersions: LEGACY_VERSIONS },
    { since: iso(modernSince), supportedVersions: [...LEGACY_VERSIONS, FIRST_MODERN_VERSION] },
  ];
  await erawatch.api(registerGateway, { body: { id: GATEWAY, history: revisions } });
  const { key } = await findGateway(GATEWAY);
  const batcher = new Batcher((_, sightings) => appendSightings(key, sightings));
  let sample: Call | undefined;
  for (const call of history({ gateway: GATEWAY, ...range, requests, modernSince, personas: FLEET })) {
    sample ??= call;
    await batcher.keep(GATEWAY, [
      { ...seenThrough(["cloudtrail", "waf"], call), traceId: call.traceId, durationMs: call.latency },
    ]);
  }
  await batcher.flush();
  await settle([key]);
  return sample;
}

async function bytesOnDisk(): Promise<number> {
  await pool().query("VACUUM (FULL, ANALYZE)");
  const tables = "SELECT sum(pg_total_relation_size(relid))::bigint AS bytes FROM pg_stat_user_tables";
  return itemAt(await query<{ bytes: number }>(pool(), tables), 0).bytes;
}

/** The reads behind the screens, through HTTP with a token. Erawatch caches none of them. */
export async function benchReads(requests: number): Promise<void> {
  const erawatch = new Installation();
  try {
    const { setupLink = "" } = await erawatch.start();
    process.env.DATABASE_URL = erawatch.databaseUrl;
    const to = floorTo(Date.now(), DAY);
    const from = to - 35 * DAY;
    let sample: Call | undefined;
    const loading = await seconds(async () => {
      sample = await load(erawatch, { from, to }, (requests * 35) / 30);
    });

    const { api } = erawatch;
    const params = { gatewayId: GATEWAY };
    const month = { from: iso(to - 30 * DAY), to: iso(to) };
    const summary = await api(getSummary, { params, query: month });
    const all = await api(getSummary, { params, query: { from: iso(from), to: iso(to) } });
    const client = { ...params, clientId: itemAt(summary.clients, 0).id };
    const rare = itemAt(summary.clients, summary.clients.length - 1).id;
    console.log(
      `\n${formatCount(summary.requests)} requests from ${summary.clientCounts.all} clients in the last 30 days, ${formatCount(all.requests)} in 35`,
    );
    report("Making, storing and folding them", `${loading.toFixed(1).padStart(7)} s`);
    report(
      "Disk per request, compacted, with indexes and rollups",
      `${Math.round((await bytesOnDisk()) / all.requests)
        .toString()
        .padStart(7)} bytes`,
    );

    const ragged = { from: iso(to - 30 * DAY + 90 * MINUTE), to: iso(to - 90 * MINUTE) };
    await latency("Adoption series", () => api(getSeries, { params, query: month }));
    await latency("Summary with a row per client", () => api(getSummary, { params, query: month }));
    await latency("The same, from and to the middle of an hour", () => api(getSummary, { params, query: ragged }));
    await latency("Breakdown by tool", () => api(getBreakdown, { params, query: { ...month, by: "tool" } }));
    await latency("A client's builds, callers and causes", () =>
      api(getClientActivity, { params: client, query: month }),
    );
    await latency("A client's connections", () =>
      api(listConnections, { params: client, query: { ...month, limit: 100 } }),
    );
    await latency("Sources", () => api(getSources, { params, query: month }));
    await latency("Latest requests", () => api(listRequests, { params, query: month }));
    await latency("Requests of the rarest client", () =>
      api(listRequests, { params, query: { ...month, client: rare } }),
    );
    await latency("A request by its id", () => api(listRequests, { params, query: { id: sample?.requestId } }), 5);
    const supportedVersions = ["2025-03-26", "2025-06-18", FIRST_MODERN_VERSION];
    await latency("Verdict over 35 days", () => api(checkList, { params, body: { supportedVersions } }));
    await latency("Migration guide, with a verdict per version", () => api(getGuide, { params }));
    await latency("erawatch check", () => erawatch.run(["check", "--remove", "2025-11-25"]), 5);
    await latency("erawatch report", () => erawatch.run(["report"]), 5);
    await benchScreens(erawatch.url, setupLink, GATEWAY);
  } finally {
    await closePool();
    await erawatch.remove();
  }
}
