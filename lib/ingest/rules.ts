import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed, Reply } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { pool, query } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { Prisma } from "@/lib/generated/prisma/client";
import { faultOf, roleOf, versionOf } from "@/lib/traffic/outcome";
import type { Sighting } from "@/lib/traffic/sighting";
import { readFile } from "./read-file";
import type { Rules, SourceSettings, tryMapping } from "./schemas";

/** Whoever sends records. A token may be tied to one gateway. */
export type IngestActor = Actor & { gatewayId?: string | null };

export function requireMaySend({ gatewayId }: IngestActor, gateway: string | undefined): void {
  if (gatewayId && gateway !== undefined && gateway !== gatewayId)
    throw new Refusal("forbidden", `This token sends records for ${gatewayId} alone, not for ${gateway}.`);
}

const settingsOf = (gateway: string | undefined): Promise<Rules["settings"]> =>
  query(
    pool(),
    `SELECT g.id AS gateway, mapping, untrusted_services AS "untrustedServices"
     FROM source_settings JOIN gateway g ON g.key = gateway_key WHERE $1::text IS NULL OR g.id = $1`,
    [gateway],
  );

/** All that parsing needs to know besides the records. */
export async function rulesFor(actor: IngestActor, gateway: string | undefined): Promise<Rules> {
  requireMaySend(actor, gateway);
  const onlyGateway = actor.gatewayId ?? undefined;
  return { gateway, onlyGateway, settings: await settingsOf(gateway ?? onlyGateway) };
}

export async function sourceSettingsOf(gatewayId: string): Promise<SourceSettings> {
  const [saved] = await settingsOf((await findGateway(gatewayId)).id);
  return { mapping: saved?.mapping ?? null, untrustedServices: saved?.untrustedServices ?? [] };
}

export async function saveSourceSettings(
  actor: Actor,
  gatewayId: string,
  changes: Partial<SourceSettings>,
): Promise<SourceSettings> {
  const { key: gatewayKey } = await findGateway(gatewayId);
  const data = { ...changes, mapping: changes.mapping === null ? Prisma.DbNull : changes.mapping };
  await audited(actor, async (tx, audit) => {
    await tx.sourceSettings.upsert({ where: { gatewayKey }, create: { gatewayKey, ...data }, update: data });
    audit("sources.configure", `gateway:${gatewayId}`, changes);
  });
  return sourceSettingsOf(gatewayId);
}

/** Reads a few lines by a mapping and stores nothing. */
export async function trial(
  gateway: string,
  { mapping, lines }: Parsed<typeof tryMapping>["body"],
): Promise<Reply<typeof tryMapping>> {
  const sightings: Sighting[] = [];
  const receipt = await readFile(new Blob([lines]).stream(), {
    gateway,
    settings: [{ gateway, mapping, untrustedServices: [] }],
    keep: async (_, found) => void sightings.push(...found),
  });
  const requests = sightings.slice(0, 20).map(({ time, sender, facts }) => ({
    time: iso(time),
    client: sender.name ?? sender.caller ?? null,
    method: facts.method ?? facts.verb ?? null,
    ...versionOf(facts),
    status: facts.status ?? null,
    fault: faultOf(facts) ?? null,
    isWorkingCall: roleOf(facts) === "working",
  }));
  return { receipt, requests };
}
