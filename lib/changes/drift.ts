import { audited, SYSTEM } from "@/lib/audit/chain";
import { prisma } from "@/lib/base/prisma";
import { AwsFailure } from "@/lib/gateways/aws/access";
import { type LiveGateway, readGateway } from "@/lib/gateways/aws/control-plane";
import { latestRevision, recordLiveList } from "@/lib/gateways/revisions";
import { isSameList } from "@/lib/gateways/version-diff";
import type { Gateway, Revision } from "@/lib/generated/prisma/client";
import { PENDING_STATES } from "./schemas";
import { type LightRow, type Move, move, WITHOUT_BULK } from "./store";
import { cutShort } from "./watch";

function consequenceOf({ supportedVersions, since }: Revision, change: LightRow): Move | undefined {
  if (change.state === "watching") return isSameList(change.after, supportedVersions) ? undefined : cutShort(change);
  if (isSameList(change.before, supportedVersions)) return undefined;
  if (change.state === "handedOver" && isSameList(change.after, supportedVersions)) {
    return { action: "confirm", data: { state: "watching", appliedAt: since } };
  }
  const note = `The gateway's list became ${supportedVersions.join(", ") || "the service default"} after this was proposed.`;
  return { action: "goStale", detail: { note }, data: { state: "stale", note } };
}

/** Brings a gateway's open changes into line with its latest revision, however that came about. */
export async function reconcile(gatewayKey: number): Promise<void> {
  const openOnes = { where: { gatewayKey, state: { in: [...PENDING_STATES, "watching" as const] } }, ...WITHOUT_BULK };
  const [seen, open] = [await latestRevision(prisma(), gatewayKey), await prisma().change.findMany(openOnes)];
  if (!seen || !open.some((change) => consequenceOf(seen, change))) return;

  await audited(SYSTEM, async (tx, audit) => {
    const revision = (await latestRevision(tx, gatewayKey)) ?? seen;
    for (const change of await tx.change.findMany(openOnes)) {
      const consequence = consequenceOf(revision, change);
      if (consequence) await move(tx, audit, change.id, consequence);
      if (consequence?.action !== "confirm") continue;
      await tx.revision.update({
        where: { id: revision.id },
        data: { changeId: change.id, origin: revision.origin === "drift" ? "change" : undefined },
      });
    }
  });
}

export async function recordDrift(gateway: Gateway, { updatedAt, supportedVersions }: LiveGateway): Promise<void> {
  await audited(SYSTEM, (tx, audit) =>
    recordLiveList(tx, audit, SYSTEM, gateway, { since: updatedAt, supportedVersions, origin: "drift" }),
  );
  await reconcile(gateway.key);
}

/** Reads a connected gateway, and records its list if someone else has changed it. */
export async function lookForDrift(gateway: Gateway): Promise<void> {
  let checkFailure: string | null = null;
  try {
    const live = await readGateway(gateway);
    const known = (await latestRevision(prisma(), gateway.key))?.supportedVersions;
    if (live.status === "READY" && !(known && isSameList(known, live.supportedVersions)))
      await recordDrift(gateway, live);
  } catch (error) {
    if (!(error instanceof AwsFailure)) throw error;
    checkFailure = error.message;
  }
  await prisma().gateway.update({ where: { id: gateway.id }, data: { checkedAt: new Date(), checkFailure } });
}
