import { z } from "zod";
import { contract, done, numericId, timestamp, typed } from "@/lib/base/contract";
import { namedClient } from "@/lib/clients/schemas";
import { gatewayParams } from "@/lib/gateways/schemas";
import { ALERT_KINDS, SEVERITIES } from "./kinds";

const alert = z.object({
  id: z.int(),
  gateway: z.string(),
  kind: z.enum(ALERT_KINDS),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  text: z.string(),
  path: z.string().describe("The screen to look at"),
  client: namedClient.nullable(),
  openedAt: timestamp,
  resolvedAt: timestamp.nullable(),
  acknowledgedBy: z.string().nullable(),
  silencedUntil: timestamp.nullable(),
});
export type Alert = z.infer<typeof alert>;

export const listAlerts = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/alerts",
  summary: "A gateway's alerts",
  permission: "read",
  params: gatewayParams,
  response: z.object({
    open: z.array(alert).describe("Worst first"),
    resolved: z.array(alert).describe("The latest 100"),
    evaluatedAt: timestamp.nullable(),
    channels: z.int().describe("How many channels hear of this gateway"),
  }),
});

export const updateAlert = contract({
  method: "PATCH",
  path: "/api/v1/alerts/{alertId}",
  summary: "Acknowledge or silence an open alert, or take either back",
  permission: "manage",
  params: z.object({ alertId: numericId }),
  body: z
    .strictObject({
      acknowledged: z.boolean(),
      silenceHours: z.number().min(0).max(720).describe("From now; 0 ends a silence"),
    })
    .partial(),
  response: done,
});

export const alertSettings = z.strictObject({
  off: z.array(z.enum(ALERT_KINDS)).max(ALERT_KINDS.length),
  minConnections: z.int().min(1).max(1e6).describe("Blocked or downgraded connections of one client, in 24 hours"),
  minRefusals: z.int().min(1).max(1e9).describe("Unrecovered refusals of one code, in this hour and the last"),
  minRefusalPercent: z.number().min(0).max(100).describe("Their share of requests"),
  refusalRise: z.number().min(1).max(1000).describe("How many times their share of the week before"),
  silentHours: z.int().min(1).max(120).describe("Without a record from a source"),
  reviewMinutes: z.int().min(0).max(10_080).describe("That a change has waited for review"),
});
export type AlertSettings = z.infer<typeof alertSettings>;

export const getAlertSettings = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/alert-settings",
  summary: "A gateway's alert thresholds, and the kinds that are off",
  permission: "read",
  params: gatewayParams,
  response: alertSettings,
});

export const updateAlertSettings = contract({
  method: "PATCH",
  path: "/api/v1/gateways/{gatewayId}/alert-settings",
  summary: "Change a gateway's alert thresholds, or switch kinds off",
  permission: "administer",
  params: gatewayParams,
  body: alertSettings.partial(),
  response: alertSettings,
});

const channelKind = z.enum(["slack", "webhook"]);
const channelParams = z.object({ channelId: numericId });
const channel = z.object({
  id: z.int(),
  name: z.string(),
  kind: channelKind,
  host: z.string().describe("The rest of the address may be a secret, and is never shown"),
  gatewayId: z.string().nullable(),
});
export type Channel = z.infer<typeof channel>;

export const listChannels = contract({
  method: "GET",
  path: "/api/v1/alert-channels",
  summary: "List where alerts are sent",
  permission: "administer",
  response: z.object({ channels: z.array(channel) }),
});

export const createChannel = contract({
  method: "POST",
  path: "/api/v1/alert-channels",
  summary: "Send alerts to Slack or to a webhook, whose signing secret is shown once",
  permission: "administer",
  body: z.object({
    name: typed(100),
    kind: channelKind,
    url: typed(2000).pipe(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
    gatewayId: typed(128).optional().describe("Only this gateway's alerts"),
  }),
  response: channel.extend({ secret: z.string().nullable() }),
});

export const deleteChannel = contract({
  method: "DELETE",
  path: "/api/v1/alert-channels/{channelId}",
  summary: "Remove a channel and its deliveries",
  permission: "administer",
  params: channelParams,
  response: done,
});

const delivery = z.object({
  id: z.int(),
  channel: z.string(),
  summary: z.string(),
  state: z.enum(["pending", "delivered", "failed"]),
  attempts: z.int(),
  outcome: z.string().nullable().describe("Of the latest attempt"),
  createdAt: timestamp,
});
export type Delivery = z.infer<typeof delivery>;

export const testChannel = contract({
  method: "POST",
  path: "/api/v1/alert-channels/{channelId}/test",
  summary: "Send a test message now, once",
  permission: "administer",
  params: channelParams,
  response: delivery,
});

export const listAlertDeliveries = contract({
  method: "GET",
  path: "/api/v1/alert-deliveries",
  summary: "The latest 200 messages to channels, and what became of them",
  permission: "administer",
  response: z.object({ deliveries: z.array(delivery) }),
});

export const getMetrics = contract({
  method: "GET",
  path: "/metrics",
  summary: "Adoption figures and Erawatch's own health, for Prometheus",
  permission: "read",
  response: "text/plain",
});
