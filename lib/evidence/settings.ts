import { type Actor, audited } from "@/lib/audit/chain";
import { prisma } from "@/lib/base/prisma";
import { findGateway } from "@/lib/gateways/find";
import { Prisma } from "@/lib/generated/prisma/client";
import { requireScenarios } from "./scenarios";
import { type EvidenceSettings, safeTool } from "./schemas";

export async function evidenceSettingsOf(gatewayKey: number): Promise<EvidenceSettings> {
  const row = await prisma().evidenceSettings.findUnique({ where: { gatewayKey } });
  return {
    endpoint: row?.endpoint ?? null,
    safeTool: row?.safeTool ? safeTool.parse(row.safeTool) : null,
    requiredOfGateway: row?.requiredOfGateway ?? [],
    requiredOfClients: row?.requiredOfClients ?? [],
  };
}

export async function configureEvidence(
  actor: Actor,
  gatewayId: string,
  changes: Partial<EvidenceSettings>,
): Promise<EvidenceSettings> {
  const { key: gatewayKey } = await findGateway(gatewayId);
  await requireScenarios([...(changes.requiredOfGateway ?? []), ...(changes.requiredOfClients ?? [])]);
  const data = { ...changes, safeTool: changes.safeTool === null ? Prisma.DbNull : changes.safeTool };
  await audited(actor, async (tx, audit) => {
    await tx.evidenceSettings.upsert({ where: { gatewayKey }, create: { gatewayKey, ...data }, update: data });
    audit("gateway.configureEvidence", `gateway:${gatewayId}`, { ...changes, safeTool: changes.safeTool?.name });
  });
  return evidenceSettingsOf(gatewayKey);
}
