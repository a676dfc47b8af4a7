import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import { unique } from "@/lib/base/collections";
import { Refusal } from "@/lib/base/errors";
import type { Transaction } from "@/lib/base/prisma";
import { requireDurableDatabase } from "@/lib/base/settings";
import { iso } from "@/lib/base/time";
import { findGateway, type GatewayRef } from "@/lib/gateways/find";
import { latestRevision } from "@/lib/gateways/revisions";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { isSameList } from "@/lib/gateways/version-diff";
import { Prisma } from "@/lib/generated/prisma/client";
import { PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import { type Change, PENDING_STATES, type Proposal } from "./schemas";
import { type ChangeRow, toChange, transition, WITH_GATEWAY } from "./store";

type Subject = Pick<GatewayRef, "id" | "key" | "driver">;
type Content = Pick<Change, "before" | "after" | "reason" | "ticket" | "criteria" | "waivers">;

async function contentOf(
  tx: Transaction,
  gateway: Subject,
  { supportedVersions: after, waivers, ...rest }: Proposal,
): Promise<Content> {
  const before = (await latestRevision(tx, gateway.key))?.supportedVersions;
  if (!before)
    throw new Refusal(
      "conflict",
      `The list that ${gateway.id} serves now is not on record. Connect it to AWS, or declare its list.`,
    );
  const earlier = await tx.revision.findMany({
    where: { gatewayKey: gateway.key },
    select: { supportedVersions: true },
  });
  const known = unique([
    ...(gateway.driver === "agentcore" ? AGENTCORE_VERSIONS : PUBLISHED_VERSIONS),
    ...earlier.flatMap((each) => each.supportedVersions),
  ]).sort();
  const stranger = after.find((version) => !known.includes(version));
  if (stranger)
    throw new Refusal(
      "invalid",
      `${stranger} is no version that this gateway is known to accept. Those are ${known.join(", ")}.`,
    );
  if (isSameList(before, after)) throw new Refusal("invalid", `${gateway.id} serves exactly this list already.`);
  if (waivers.some(({ expiresAt }) => expiresAt <= Date.now()))
    throw new Refusal("invalid", "A waiver's expiry must lie in the future.");
  return {
    ...rest,
    before,
    after,
    waivers: waivers.map((waiver) => ({ ...waiver, expiresAt: iso(waiver.expiresAt) })),
  };
}

/** An undo needs no review, and is applied at once. */
export async function createChange(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  gateway: Subject,
  proposal: Proposal,
  isUndo: boolean,
): Promise<ChangeRow> {
  requireDurableDatabase("Changing a gateway");
  const content = await contentOf(tx, gateway, proposal);
  const start = isUndo ? { isUndo, state: "scheduled" as const, applyAt: new Date() } : {};
  const data = {
    ...content,
    ...start,
    gatewayKey: gateway.key,
    authorName: actor.name,
    authorIds: [actor.id],
    alarm: [],
  };
  const row = await tx.change.create({ data, ...WITH_GATEWAY });
  audit(isUndo ? "change.undo" : "change.propose", `change:${row.id}`, { gateway: gateway.id, ...content });
  return row;
}

export async function propose(actor: Actor, gatewayId: string, proposal: Proposal): Promise<Change> {
  const gateway = await findGateway(gatewayId);
  return toChange(await audited(actor, (tx, audit) => createChange(tx, audit, actor, gateway, proposal, false)));
}

export const BACK_TO_REVIEW = {
  state: "proposed",
  approval: Prisma.DbNull,
  applyAt: null,
  isUndo: false,
  attempts: 0,
  edition: { increment: 1 },
} as const;

/** Also revives a stale change, against the list as it is now. */
export async function revise(actor: Actor, id: number, proposal: Proposal): Promise<Change> {
  const row = await transition(
    actor,
    id,
    [...PENDING_STATES, "stale"],
    async ({ gateway, authorIds, approval }, tx) => {
      const content = await contentOf(tx, gateway, proposal);
      const data = { ...content, ...BACK_TO_REVIEW, note: null, authorIds: unique([...authorIds, actor.id]) };
      return { action: "edit", detail: { ...content, withdrewApproval: approval !== null }, data };
    },
  );
  return toChange(row);
}

export async function cancel(actor: Actor, id: number): Promise<Change> {
  return toChange(
    await transition(actor, id, [...PENDING_STATES, "stale"], () => ({
      action: "cancel",
      data: { state: "cancelled" },
    })),
  );
}
