import { type Actor, audited } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { MINUTE } from "@/lib/base/time";
import { findGateway, type GatewayRef } from "@/lib/gateways/find";
import { latestRevision } from "@/lib/gateways/revisions";
import { diffVersions, isSameList } from "@/lib/gateways/version-diff";
import type { Revision } from "@/lib/generated/prisma/client";
import { createChange } from "./propose";
import { requireWritable } from "./review";
import { type Change, criteriaSchema, type RevisionRow, type rollBack } from "./schemas";
import { toChange } from "./store";

/** Between CloudTrail's time of a call and the gateway's `updatedAt`. */
const SAME_UPDATE = 2 * MINUTE;

/** One person may undo a change while its watch runs, or where that only restores versions. */
async function rollbackRuleOf(
  tx: Transaction,
  gateway: GatewayRef,
): Promise<(target: Revision) => RevisionRow["rollback"]> {
  const current = (await latestRevision(tx, gateway.key))?.supportedVersions ?? [];
  const watched = await tx.change.findFirst({ where: { gatewayKey: gateway.key, state: "watching", isUndo: false } });
  return ({ supportedVersions, origin, since }) => {
    if (supportedVersions.length === 0 || isSameList(supportedVersions, current) || since > new Date()) return null;
    if (watched && isSameList(watched.after, current) && isSameList(watched.before, supportedVersions))
      return "oneStep";
    // Anyone can declare history, so on a gateway that is written to it proves nothing was ever served.
    const wasServed = origin !== "declared" || gateway.driver === "manual";
    return wasServed && current.length > 0 && diffVersions(current, supportedVersions).removed.length === 0
      ? "oneStep"
      : "review";
  };
}

export async function historyOf(gatewayId: string): Promise<RevisionRow[]> {
  const gateway = await findGateway(gatewayId);
  const revisions = await prisma().revision.findMany({
    where: { gatewayKey: gateway.key },
    include: { change: true },
    orderBy: { since: "desc" },
  });
  const updates = await prisma().gatewayUpdate.findMany({ where: { gatewayId } });
  const rollbackTo = await rollbackRuleOf(prisma(), gateway);

  function callerAt(since: Date): string | null {
    const distance = ({ at }: { at: Date }): number => Math.abs(at.getTime() - since.getTime());
    return (
      updates.filter((update) => distance(update) <= SAME_UPDATE).sort((a, b) => distance(a) - distance(b))[0]?.by ??
      null
    );
  }
  return revisions.map((revision) => {
    const { id, since, supportedVersions, origin, recordedBy, change, changeId } = revision;
    const by = change?.authorName ?? (origin === "drift" ? callerAt(since) : recordedBy);
    return {
      id,
      since: since.toISOString(),
      supportedVersions,
      origin,
      by,
      why: change?.reason ?? null,
      changeId,
      rollback: rollbackTo(revision),
    };
  });
}

/** Puts an old list on the configuration as it is now. */
export async function goBack(
  actor: Actor,
  gatewayId: string,
  { revisionId, reason }: Parsed<typeof rollBack>["body"],
): Promise<Change> {
  const gateway = await findGateway(gatewayId);
  return audited(actor, async (tx, audit) => {
    const target = await tx.revision.findUnique({ where: { id: revisionId, gatewayKey: gateway.key } });
    if (!target) throw new Refusal("notFound", `${gatewayId} has no revision ${revisionId}.`);
    const rule = (await rollbackRuleOf(tx, gateway))(target);
    if (rule === null) throw new Refusal("conflict", "That revision's list is the current one, or is not known.");

    const proposal = {
      supportedVersions: target.supportedVersions,
      reason,
      ticket: null,
      waivers: [],
      criteria: criteriaSchema.parse({ autoRollback: rule === "review" }),
    };
    const row = await createChange(tx, audit, actor, gateway, proposal, rule === "oneStep");
    if (row.isUndo) requireWritable(row);
    return toChange(row);
  });
}
