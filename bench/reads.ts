import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { itemAt } from "@/lib/base/collections";
import { formatCount } from "@/lib/base/format";
import { pool, query } from "@/lib/base/sql";
import { DAY, iso, type Range } from "@/lib/base/time";
import { object } from "@/lib/ingest/formats/values";
import { unwrapName } from "@/lib/protocol/client-names";
import { META } from "@/lib/protocol/methods";
import { HEADERLESS_VERSION } from "@/lib/protocol/versions";
import { history } from "@/lib/simulator/history";
import type { Call } from "@/lib/simulator/records";
import { getSeries, getSummary } from "@/lib/traffic/schemas";
import { addGateway, connectionsIn, FLEET, type Server, store } from "./fleet";
import { beginTable, inMilliseconds, inSeconds, report, seconds, standing, timesOf } from "./measure";
import { type Counts, checkAgreement, PEERS, runPeers, type Timed } from "./peers";

const tableOf = ({ erawatch }: Server): string => join(erawatch.folder, "requests.csv");

/** Writes the calls down for the peers as they pass, with each one's client and version already worked out. */
function* tabulated(calls: Iterable<Call>, path: string): Generator<Call> {
  const file = openSync(path, "w");
  for (const connection of connectionsIn(calls)) {
    const params = connection[0]?.message.params;
    const { name } = unwrapName(String(object(params?.clientInfo ?? object(params?._meta)[META.clientInfo]).name));
    const lines = connection.map(({ time, headers, message, status }) => {
      const works = message.method.startsWith("tools/") && status === 200;
      return `${time},${name},${headers["mcp-protocol-version"] ?? HEADERLESS_VERSION},${Number(works)},${Number(status >= 400)}\n`;
    });
    writeSync(file, lines.join(""));
    yield* connection;
  }
  closeSync(file);
}

async function bytesOnDisk(): Promise<number> {
  await pool().query("VACUUM (FULL, ANALYZE)");
  const tables = "SELECT sum(pg_total_relation_size(relid))::bigint AS bytes FROM pg_stat_user_tables";
  return itemAt(await query<{ bytes: number }>(pool(), tables), 0).bytes;
}

/** 30 days of traffic up to `to`. */
export async function loadUsual(server: Server, gateway: string, to: number, requests: number): Promise<void> {
  const range = { from: to - 30 * DAY, to };
  const modernSince = range.from + 10 * DAY;
  await addGateway(server.erawatch, gateway, range.from, modernSince);
  const calls = history({ gateway, ...range, requests, modernSince, personas: FLEET });
  const loading = await seconds(() => store(gateway, tabulated(calls, tableOf(server))));

  const query = { from: iso(range.from), to: iso(to) };
  const all = await server.erawatch.api(getSummary, { params: { gatewayId: gateway }, query });
  const bytes = Math.round((await bytesOnDisk()) / all.requests);
  beginTable("Storage", "Requests", "Clients", "Making, storing and folding", "Disk per request", "Bar 150, goal 80");
  report(
    formatCount(all.requests),
    `${all.clientCounts.all}`,
    inSeconds(loading),
    `${bytes} bytes`,
    standing((limit) => bytes <= limit, 150, 80),
  );
}

const byFirstTwo = ({ rows }: Timed): Counts =>
  rows.map(([first, second, count]) => [`${first} ${second}`, Number(count)]);

export async function benchReads(server: Server, gatewayId: string, month: Range): Promise<void> {
  const { api, folder } = server.erawatch;
  const call = { params: { gatewayId }, query: { from: iso(month.from), to: iso(month.to) } };
  const peers = await runPeers<"series" | "clients">("reads", [tableOf(server), folder, month.from, month.to]);

  const [{ points }, summary] = [await api(getSeries, call), await api(getSummary, call)];
  const working = (name: string | number, calls: Record<string, number>): Counts =>
    Object.entries(calls).map(([version, count]) => [`${name} ${version}`, count]);
  for (const { series, clients } of peers) {
    const byDay = points.flatMap(({ start, workingCalls }) => working(Date.parse(start) / DAY, workingCalls));
    checkAgreement("The series", byDay, byFirstTwo(series));
    checkAgreement(
      "The clients' calls",
      summary.clients.flatMap(({ name, workingCalls }) => working(name, workingCalls)),
      byFirstTwo(clients),
    );
    checkAgreement(
      "The clients' requests",
      summary.clients.map(({ name, requests }) => [name, requests]),
      clients.rows.map(([name, , , requests]) => [String(name), Number(requests)]),
    );
  }

  beginTable(
    `30 days of ${formatCount(summary.requests)} requests; the answers agree`,
    "Read",
    "Erawatch",
    ...PEERS,
    "Against the faster",
    "Bar 4x, goal 10x",
  );
  const reads = [
    ["Adoption series", "series", () => api(getSeries, call)],
    ["Table of clients", "clients", () => api(getSummary, call)],
  ] as const;
  for (const [title, name, read] of reads) {
    const { median } = await timesOf(read, 150);
    const theirs = peers.map((peer) => peer[name].milliseconds);
    const factor = Math.min(...theirs) / median;
    report(
      title,
      ...[median, ...theirs].map(inMilliseconds),
      `${factor.toFixed(1)}x faster`,
      standing((limit) => factor >= limit, 4, 10),
    );
  }
}
