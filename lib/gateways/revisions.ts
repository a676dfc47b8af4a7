import type { Actor, Audit } from "@/lib/audit/chain";
import { announce } from "@/lib/base/outbox";
import type { Transaction } from "@/lib/base/prisma";
import { iso } from "@/lib/base/time";
import type { Revision, RevisionOrigin } from "@/lib/generated/prisma/client";
import type { GatewayRef } from "./find";
import { isSameList } from "./version-diff";

type Subject = Pick<GatewayRef, "id" | "key">;

export const latestRevision = (tx: Transaction, gatewayKey: number): Promise<Revision | null> =>
  tx.revision.findFirst({ where: { gatewayKey, since: { lte: new Date() } }, orderBy: { since: "desc" } });

export interface NewRevision {
  since: number;
  supportedVersions: string[];
  origin: RevisionOrigin;
  changeId?: number;
}

export async function recordRevision(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  gateway: Subject,
  { since, ...revision }: NewRevision,
): Promise<void> {
  const moment = { gatewayKey: gateway.key, since: new Date(since) };
  const data = { ...revision, recordedBy: actor.name };
  await tx.revision.upsert({ where: { gatewayKey_since: moment }, create: { ...moment, ...data }, update: data });
  audit("gateway.recordRevision", `gateway:${gateway.id}`, { since: iso(since), ...revision });
  await announce(tx, { type: "judge", from: since }, gateway.key);
}

/** Records a list that AWS reports, unless it is the known one. It becomes the latest, whatever AWS's clock says. */
export async function recordLiveList(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  gateway: Subject,
  live: NewRevision,
): Promise<void> {
  const latest = await latestRevision(tx, gateway.key);
  if (latest && latest.origin !== "declared" && isSameList(latest.supportedVersions, live.supportedVersions)) return;
  const since = Math.min(Math.max(live.since, (latest?.since.getTime() ?? 0) + 1), Date.now());
  await recordRevision(tx, audit, actor, gateway, { ...live, since });
}
