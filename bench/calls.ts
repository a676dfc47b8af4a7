import { listAlerts } from "@/lib/alerts/schemas";
import { itemAt } from "@/lib/base/collections";
import { DAY, iso, MINUTE } from "@/lib/base/time";
import { checkList, getGuide, getRetirement } from "@/lib/changes/schemas";
import { getMatrix } from "@/lib/evidence/schemas";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import {
  getAuthFailures,
  getBreakdown,
  getClientActivity,
  getSeries,
  getSources,
  getSummary,
  getTrace,
  listConnections,
  listGateways,
  listRequests,
} from "@/lib/traffic/schemas";
import type { Server } from "./fleet";
import { beginTable, latency } from "./measure";
import { benchScreens } from "./screens";

/** Every call, command and screen whose work grows with the traffic. Through HTTP with a token; none is cached. */
export async function benchCalls(title: string, server: Server, gatewayId: string, to: number): Promise<void> {
  const { erawatch } = server;
  const { api } = erawatch;
  const params = { gatewayId };
  const month = { from: iso(to - 30 * DAY), to: iso(to) };
  const year = { from: iso(to - 365 * DAY), to: iso(to) };
  const ragged = { from: iso(to - 30 * DAY + 815 * MINUTE), to: iso(to - 635 * MINUTE) };
  const { clients } = await api(getSummary, { params, query: month });
  const client = { ...params, clientId: itemAt(clients, 0).id };
  const rare = itemAt(clients, clients.length - 1).id;
  const { id, traceId } = itemAt((await api(listRequests, { params, query: ragged })).requests, 0);
  const supportedVersions = ["2025-03-26", "2025-06-18", FIRST_MODERN_VERSION];

  async function command(...words: string[]): Promise<void> {
    const { stdout, stderr } = await erawatch.run([...words, gatewayId]);
    if (stdout === "") throw new Error(stderr);
  }
  async function metrics(): Promise<void> {
    const response = await fetch(`${erawatch.url}/metrics`, { headers: { authorization: `Bearer ${erawatch.token}` } });
    if (!response.ok) throw new Error(`/metrics answered ${response.status}`);
    await response.text();
  }

  const calls: Record<string, () => Promise<unknown>> = {
    "Adoption series": () => api(getSeries, { params, query: month }),
    "The same for a year": () => api(getSeries, { params, query: year }),
    "Summary with a row per client": () => api(getSummary, { params, query: month }),
    "The same, from and to the middle of an hour": () => api(getSummary, { params, query: ragged }),
    "The summary of a year": () => api(getSummary, { params, query: year }),
    "Breakdown by tool": () => api(getBreakdown, { params, query: { ...month, by: "tool" } }),
    "Authorisation failures": () => api(getAuthFailures, { params, query: month }),
    "A client's builds, callers and causes": () => api(getClientActivity, { params: client, query: month }),
    "A client's connections": () => api(listConnections, { params: client, query: { ...month, limit: 100 } }),
    Sources: () => api(getSources, { params, query: month }),
    Gateways: () => api(listGateways, {}),
    "Latest requests": () => api(listRequests, { params, query: month }),
    "Requests of a rare client": () => api(listRequests, { params, query: { ...month, client: rare } }),
    "A request by its id": () => api(listRequests, { params, query: { id } }),
    "A trace": () => api(getTrace, { params: { ...params, traceId: traceId ?? "" } }),
    "Verdict over 35 days": () => api(checkList, { params, body: { supportedVersions } }),
    "Migration guide, with a verdict per version": () => api(getGuide, { params }),
    "Retiring a version on every gateway": () => api(getRetirement, { query: { version: "2025-11-25" } }),
    "Evidence matrix": () => api(getMatrix, { params, query: {} }),
    Alerts: () => api(listAlerts, { params }),
    "`/metrics`": metrics,
    "`erawatch check`": () => command("check", "--remove=2025-11-25"),
    "`erawatch report`": () => command("report"),
  };
  beginTable(title, "Call, command or screen", "Median", "95th percentile");
  for (const [what, call] of Object.entries(calls)) await latency(what, call);
  await benchScreens(server, gatewayId, client.clientId);
}
