import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { pool, query } from "@/lib/base/sql";
import { ceilTo, DAY, HOUR, SECOND } from "@/lib/base/time";
import { summariseWithEvidence } from "@/lib/evidence/groups";
import { allGateways } from "@/lib/gateways/find";
import { currentRevision } from "@/lib/gateways/version-diff";
import { showsFindings } from "@/lib/traffic/headline";
import { rateOf } from "@/lib/traffic/rates";
import { statusOf } from "@/lib/traffic/reads/gateways";
import { CLIENT_GROUPS, FINDING_KINDS, REFUSALS } from "@/lib/traffic/vocabulary";

// Gauges over a window, since a late record or a merged client can lower a count, which no counter may do.
const TRAFFIC = {
  requests: { help: "Requests in the last 24 hours", labelNames: [] },
  working_calls: { help: "Working calls in the last 24 hours", labelNames: ["version"] },
  refusals: { help: "Refusals in the last 24 hours; absent where no source shows them", labelNames: ["code"] },
  findings: {
    help: "Connections with a finding in the last 24 hours; absent where no source shows callers",
    labelNames: ["kind"],
  },
  clients: { help: "Clients seen in the last 24 hours", labelNames: ["group"] },
  version_served: { help: "1 for each version on the gateway's list", labelNames: ["version"] },
  last_request_timestamp_seconds: { help: "The time of the latest request", labelNames: [] },
};

/** Each column but `value` is a label. */
const HEALTH = {
  alerts_open: {
    help: "Open alerts",
    text: `SELECT g.id AS gateway, kind, count(*) AS value FROM alert JOIN gateway g ON g.key = gateway_key
           WHERE resolved_at IS NULL GROUP BY 1, 2`,
  },
  alerts_evaluated_timestamp_seconds: {
    help: "When a worker last evaluated the gateway's alerts",
    text: `SELECT g.id AS gateway, extract(epoch FROM evaluated_at) AS value FROM alert_monitor
           JOIN gateway g ON g.key = gateway_key WHERE evaluated_at IS NOT NULL`,
  },
  alert_deliveries: {
    help: "Messages to channels from the last 24 hours",
    text: "SELECT state, count(*) AS value FROM alert_delivery WHERE created_at > now() - interval '1 day' GROUP BY 1",
  },
  outbox_events: {
    help: "Work that is due and has yet to reach the figures",
    text: "SELECT count(*) AS value FROM outbox WHERE due_at <= now()",
  },
  poll_failures: {
    help: "Failed polls in a row, for the gateway's worst source",
    text: "SELECT g.id AS gateway, max(failures) AS value FROM log_source JOIN gateway g ON g.key = gateway_key GROUP BY 1",
  },
  gateway_readable: {
    help: "Whether a connected gateway's configuration could last be read",
    text: "SELECT id AS gateway, (check_failure IS NULL)::int AS value FROM gateway WHERE driver = 'agentcore'",
  },
  token_expiry_timestamp_seconds: {
    help: "When the first token expires of those used in the last week",
    text: `SELECT scope, extract(epoch FROM min(expires_at)) AS value FROM api_token
           WHERE last_used_at > now() - interval '7 days' GROUP BY 1`,
  },
  database_bytes: { help: "The size of the database", text: "SELECT pg_database_size(current_database()) AS value" },
};

async function addTraffic(registry: Registry): Promise<void> {
  const gauges = Object.fromEntries(
    Object.entries(TRAFFIC).map(([name, { help, labelNames }]) => [
      name,
      new Gauge({ name: `erawatch_${name}`, help, labelNames: ["gateway", ...labelNames], registers: [registry] }),
    ]),
  ) as Record<keyof typeof TRAFFIC, Gauge>;
  const to = ceilTo(Date.now(), HOUR);

  for (const found of await allGateways()) {
    const gateway = found.id;
    const [summary, status] = await Promise.all([
      summariseWithEvidence(gateway, { from: to - DAY, to }),
      statusOf(found),
    ]);
    gauges.requests.set({ gateway }, summary.requests);
    for (const [version, calls] of Object.entries(summary.workingCalls))
      gauges.working_calls.set({ gateway, version }, calls);
    for (const code of REFUSALS) {
      const rate = rateOf(summary, code);
      if (rate) gauges.refusals.set({ gateway, code }, rate.count);
    }
    for (const kind of showsFindings(summary.coverage) ? FINDING_KINDS : [])
      gauges.findings.set({ gateway, kind }, summary.findings[kind] ?? 0);
    for (const group of CLIENT_GROUPS) gauges.clients.set({ gateway, group }, summary.clientCounts[group]);
    for (const version of currentRevision(status.revisions, Date.now())?.supportedVersions ?? [])
      gauges.version_served.set({ gateway, version }, 1);
    if (status.lastAt) gauges.last_request_timestamp_seconds.set({ gateway }, Date.parse(status.lastAt) / SECOND);
  }
}

async function addHealth(registry: Registry): Promise<void> {
  for (const [name, { help, text }] of Object.entries(HEALTH)) {
    const rows = await query<Record<string, string>>(pool(), text);
    if (!rows[0]) continue;
    const labelNames = Object.keys(rows[0]).filter((column) => column !== "value");
    const gauge = new Gauge({ name: `erawatch_${name}`, help, labelNames, registers: [registry] });
    for (const { value, ...labels } of rows) gauge.set(labels, Number(value));
  }
}

let ownProcess: Registry | undefined;

export async function metrics(): Promise<Response> {
  if (!ownProcess) {
    ownProcess = new Registry();
    collectDefaultMetrics({ register: ownProcess });
  }
  const registry = Registry.merge([ownProcess]);
  await addTraffic(registry);
  await addHealth(registry);
  return new Response(await registry.metrics(), {
    headers: { "content-type": registry.contentType, "cache-control": "no-store" },
  });
}
