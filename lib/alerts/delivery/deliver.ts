import { type Actor, audited } from "@/lib/audit/chain";
import type { Reply } from "@/lib/base/contract";
import { log } from "@/lib/base/log";
import { prisma } from "@/lib/base/prisma";
import { DAY, MINUTE, SECOND } from "@/lib/base/time";
import type { AlertChannel, AlertDelivery } from "@/lib/generated/prisma/client";
import type { Delivery, listAlertDeliveries } from "../schemas";
import { attempt, TIMEOUT } from "./attempt";
import { findChannel } from "./channels";
import { bodyFor, summaryOf } from "./messages";

const FIRST_PAUSE = 5 * SECOND;
const LONGEST_PAUSE = 10 * MINUTE;
const GIVE_UP_AFTER = DAY;

const describe = (row: AlertDelivery & { channel: AlertChannel }): Delivery => ({
  id: row.id,
  channel: row.channel.name,
  summary: row.summary,
  state: row.state,
  attempts: row.attempts,
  outcome: row.outcome,
  createdAt: row.createdAt.toISOString(),
});

export async function latestDeliveries(): Promise<Reply<typeof listAlertDeliveries>> {
  const rows = await prisma().alertDelivery.findMany({
    include: { channel: true },
    orderBy: { id: "desc" },
    take: 200,
  });
  return { deliveries: rows.map(describe) };
}

/** Tries a channel's oldest waiting message, if it is due. The others wait, so that "resolved" never overtakes "opened". */
export async function deliverNext(channelId: number, now: number = Date.now()): Promise<boolean> {
  const deliveries = prisma().alertDelivery;
  const next = await deliveries.findFirst({
    where: { channelId, state: "pending" },
    orderBy: { id: "asc" },
    include: { channel: true },
  });
  if (!next || +next.dueAt > now) return false;

  // The attempt is claimed for as long as it can take, after which another worker makes up for a crash.
  const { count } = await deliveries.updateMany({
    where: { id: next.id, attempts: next.attempts },
    data: { attempts: next.attempts + 1, dueAt: new Date(now + 1.5 * TIMEOUT) },
  });
  if (count === 0) return false;

  const { retryAfter = 0, outcome, ...result } = await attempt(next.channel, next);
  const state = result.state === "pending" && now - +next.createdAt > GIVE_UP_AFTER ? "failed" : result.state;
  const pause = Math.min(Math.max(FIRST_PAUSE * 2 ** next.attempts, retryAfter), LONGEST_PAUSE);
  await deliveries.updateMany({ where: { id: next.id }, data: { state, outcome, dueAt: new Date(now + pause) } });
  if (state !== "delivered") log.warn({ channel: next.channel.name, outcome, state }, "An alert was not delivered");
  return true;
}

export async function sendTest(actor: Actor, channelId: number): Promise<Delivery> {
  const channel = await audited(actor, async (tx, audit) => {
    audit("channel.test", `channel:${channelId}`);
    return findChannel(tx, channelId);
  });
  const message = { messageId: crypto.randomUUID(), body: bodyFor(channel.kind, { type: "test" }) };
  const { state, outcome } = await attempt(channel, message);
  const result = { state: state === "delivered" ? state : ("failed" as const), outcome, attempts: 1 };
  const data = { ...message, ...result, channelId, summary: summaryOf({ type: "test" }) };
  return describe(await prisma().alertDelivery.create({ data, include: { channel: true } }));
}
