import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Parsed, type Reply } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { HOUR } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import type { Alert as Row } from "@/lib/generated/prisma/client";
import { hearingOf } from "./delivery/channels";
import { ALERT_KINDS, type AlertKind, KINDS } from "./kinds";
import type { Alert, listAlerts, updateAlert } from "./schemas";

export const worstFirst = (a: Alert, b: Alert): number => ALERT_KINDS.indexOf(a.kind) - ALERT_KINDS.indexOf(b.kind);

/** The owner is looked up each time, so that naming one later reaches alerts that are open already. */
export async function describe(tx: Transaction, gateway: string, rows: Row[]): Promise<Alert[]> {
  const found = await tx.client.findMany({
    where: { id: { in: rows.flatMap(({ clientId }) => clientId ?? []) } },
    select: { id: true, name: true, caller: true, owner: true },
  });
  const clients = new Map<number | null, Alert["client"]>(found.map((client) => [client.id, client]));
  return rows.map((row) => ({
    id: row.id,
    gateway,
    kind: row.kind as AlertKind,
    severity: KINDS[row.kind as AlertKind].severity,
    title: row.title,
    text: row.text,
    path: `/gateways/${gateway}${row.path}`,
    client: clients.get(row.clientId) ?? null,
    openedAt: row.openedAt.toISOString(),
    resolvedAt: row.resolvedAt?.toISOString() ?? null,
    acknowledgedBy: row.acknowledgedBy,
    silencedUntil: row.silencedUntil && row.silencedUntil > new Date() ? row.silencedUntil.toISOString() : null,
  }));
}

export async function alertsOf(gatewayId: string): Promise<Reply<typeof listAlerts>> {
  const { key: gatewayKey } = await findGateway(gatewayId);
  const db = prisma();
  const [open, resolved, monitor, channels] = await Promise.all([
    db.alert.findMany({ where: { gatewayKey, resolvedAt: null }, orderBy: { id: "desc" } }),
    db.alert.findMany({ where: { gatewayKey, resolvedAt: { not: null } }, orderBy: { resolvedAt: "desc" }, take: 100 }),
    db.alertMonitor.findUnique({ where: { gatewayKey } }),
    db.alertChannel.count({ where: hearingOf(gatewayId) }),
  ]);
  return {
    open: (await describe(db, gatewayId, open)).sort(worstFirst),
    resolved: await describe(db, gatewayId, resolved),
    evaluatedAt: monitor?.evaluatedAt?.toISOString() ?? null,
    channels,
  };
}

export function respond(
  actor: Actor,
  id: number,
  { acknowledged, silenceHours }: Parsed<typeof updateAlert>["body"],
): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    const alert = await tx.alert.findUnique({ where: { id } });
    if (!alert) throw new Refusal("notFound", `There is no alert ${id}.`);
    if (alert.resolvedAt) throw new Refusal("conflict", "This alert has resolved already.");
    if (acknowledged !== undefined) {
      await tx.alert.update({ where: { id }, data: { acknowledgedBy: acknowledged ? actor.name : null } });
      audit(acknowledged ? "alert.acknowledge" : "alert.unacknowledge", `alert:${id}`, { title: alert.title });
    }
    if (silenceHours !== undefined) {
      const until = silenceHours > 0 ? new Date(Date.now() + silenceHours * HOUR) : null;
      // Earlier alerts on the subject too, since a new one inherits a silence from any of them.
      const { gatewayKey, kind, subject } = alert;
      await tx.alert.updateMany({ where: { gatewayKey, kind, subject }, data: { silencedUntil: until } });
      audit(until ? "alert.silence" : "alert.unsilence", `alert:${id}`, { title: alert.title, until });
    }
    return DONE;
  });
}
