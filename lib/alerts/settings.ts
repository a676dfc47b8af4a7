import { type Actor, audited } from "@/lib/audit/chain";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { findGateway } from "@/lib/gateways/find";
import { type AlertSettings, alertSettings } from "./schemas";

const DEFAULTS: AlertSettings = {
  off: [],
  minConnections: 1,
  minRefusals: 10,
  minRefusalPercent: 1,
  refusalRise: 2,
  silentHours: 6,
  reviewMinutes: 0,
};

export async function settingsOf(gatewayKey: number, tx: Transaction = prisma()): Promise<AlertSettings> {
  const monitor = await tx.alertMonitor.findUnique({ where: { gatewayKey } });
  return { ...DEFAULTS, ...alertSettings.partial().parse(monitor?.settings ?? {}) };
}

export async function configureAlerts(
  actor: Actor,
  gatewayId: string,
  changes: Partial<AlertSettings>,
): Promise<AlertSettings> {
  const { key: gatewayKey } = await findGateway(gatewayId);
  return audited(actor, async (tx, audit) => {
    const before = await settingsOf(gatewayKey, tx);
    const data = { settings: { ...before, ...changes }, dueAt: new Date() };
    await tx.alertMonitor.upsert({ where: { gatewayKey }, create: { gatewayKey, ...data }, update: data });
    audit("alerts.configure", `gateway:${gatewayId}`, { before, after: data.settings });
    return data.settings;
  });
}
