import { randomBytes } from "node:crypto";
import { type Actor, audited } from "@/lib/audit/chain";
import { chunks } from "@/lib/base/collections";
import { DONE, type Parsed, type Reply } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { isRefusedAddress } from "@/lib/base/outbound";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { findGateway } from "@/lib/gateways/find";
import type { AlertChannel, Prisma } from "@/lib/generated/prisma/client";
import type { Alert, Channel, createChannel, listChannels } from "../schemas";
import { seal } from "./destination";
import { bodyFor, summaryOf } from "./messages";

const MAX_ALERTS_PER_WEBHOOK = 100;

const describe = ({ id, name, kind, host, gatewayId }: AlertChannel): Channel => ({ id, name, kind, host, gatewayId });

export const hearingOf = (gatewayId: string): Prisma.AlertChannelWhereInput => ({
  OR: [{ gatewayId }, { gatewayId: null }],
});

export async function findChannel(tx: Transaction, id: number): Promise<AlertChannel> {
  const channel = await tx.alertChannel.findUnique({ where: { id } });
  if (!channel) throw new Refusal("notFound", `There is no channel ${id}.`);
  return channel;
}

export async function allChannels(): Promise<Reply<typeof listChannels>> {
  return { channels: (await prisma().alertChannel.findMany({ orderBy: { id: "asc" } })).map(describe) };
}

/** An address cannot be edited, so a secret never follows one to another host. */
export async function addChannel(
  actor: Actor,
  { url, ...wanted }: Parsed<typeof createChannel>["body"],
): Promise<Reply<typeof createChannel>> {
  const { host, hostname } = new URL(url);
  if (isRefusedAddress(hostname)) {
    throw new Refusal("invalid", "Alerts are not sent to a link-local or reserved address.");
  }
  if (wanted.gatewayId) await findGateway(wanted.gatewayId);
  const secret = wanted.kind === "webhook" ? `whsec_${randomBytes(32).toString("base64")}` : null;
  const sealed = await seal({ url, secret });
  return audited(actor, async (tx, audit) => {
    const channel = describe(await tx.alertChannel.create({ data: { ...wanted, host, sealed } }));
    audit("channel.create", `channel:${channel.id}`, channel);
    return { ...channel, secret };
  });
}

export function removeChannel(actor: Actor, id: number): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    audit("channel.remove", `channel:${id}`, describe(await findChannel(tx, id)));
    await tx.alertChannel.delete({ where: { id } });
    return DONE;
  });
}

/** Queues what one evaluation found as one message, so that a broken gateway does not flood a channel. */
export async function queueMessages(
  tx: Transaction,
  type: "alerts.opened" | "alerts.resolved",
  gateway: string,
  all: Alert[],
): Promise<void> {
  const channels = await tx.alertChannel.findMany({ where: hearingOf(gateway) });
  const data = channels.flatMap(({ id, kind }) =>
    (kind === "slack" ? [all] : chunks(all, MAX_ALERTS_PER_WEBHOOK)).map((alerts) => {
      const message = { type, gateway, alerts };
      return { channelId: id, summary: summaryOf(message), body: bodyFor(kind, message) };
    }),
  );
  await tx.alertDelivery.createMany({ data });
}
