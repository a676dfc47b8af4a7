import { formatCount, plural } from "@/lib/base/format";
import { publicUrl } from "@/lib/base/settings";
import type { Alert, Channel } from "../schemas";

export type Message =
  { type: "alerts.opened" | "alerts.resolved"; gateway: string; alerts: Alert[] } | { type: "test" };

const MAX_IN_SLACK = 10;
const MAX_SLACK_TEXT = 3000;
const MARKS = { critical: "🔴", warning: "🟠", notice: "🔵" };

export function summaryOf(message: Message): string {
  if (message.type === "test") return "A test from Erawatch: alerts will arrive here.";
  const { type, gateway, alerts } = message;
  const what = alerts.length === 1 ? alerts[0]?.title : plural(alerts.length, "alert");
  return `${type === "alerts.resolved" ? "Resolved on" : "On"} ${gateway}: ${what}`;
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const link = (path: string, title: string): object => ({
  type: "mrkdwn",
  text: `<${escaped(publicUrl() + path)}|${title}>`,
});
/** Names come from strangers, and plain text can neither mention a channel nor disguise a link. */
const plain = (text: string): object => ({
  type: "plain_text",
  text: text.slice(0, MAX_SLACK_TEXT).toWellFormed(),
  emoji: false,
});

const blocksOf = ({ severity, title, text, gateway, client, path, resolvedAt }: Alert): object[] => [
  { type: "section", text: plain(resolvedAt ? `✅ Resolved: ${title}` : `${MARKS[severity]} ${title}\n${text}`) },
  {
    type: "context",
    elements: [
      plain(gateway),
      ...(client ? [plain(client.owner ? `Owner: ${client.owner}` : "No owner")] : []),
      link(path, "Open in Erawatch"),
    ],
  },
];

function forSlack(message: Message): object {
  const notification = { text: escaped(summaryOf(message)), mrkdwn: false, unfurl_links: false };
  if (message.type === "test") return notification;
  const more = message.alerts.length - MAX_IN_SLACK;
  const rest = {
    type: "context",
    elements: [link(`/gateways/${message.gateway}/alerts`, `And ${formatCount(more)} more`)],
  };
  return {
    ...notification,
    blocks: [...message.alerts.slice(0, MAX_IN_SLACK).flatMap(blocksOf), ...(more > 0 ? [rest] : [])],
  };
}

function forWebhook(message: Message): object {
  const alerts = message.type === "test" ? [] : message.alerts;
  return {
    type: message.type,
    timestamp: new Date().toISOString(),
    data: { alerts: alerts.map(({ path, ...alert }) => ({ ...alert, url: publicUrl() + path })) },
  };
}

export const bodyFor = (kind: Channel["kind"], message: Message): string =>
  JSON.stringify(kind === "slack" ? forSlack(message) : forWebhook(message));
