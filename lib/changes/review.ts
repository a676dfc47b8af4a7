import type { Principal } from "@/lib/access/authenticate";
import type { Actor } from "@/lib/audit/chain";
import { may, type Parsed, type Reply } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { plural } from "@/lib/base/format";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { iso } from "@/lib/base/time";
import { latestRevision } from "@/lib/gateways/revisions";
import { isWrittenByErawatch } from "@/lib/gateways/schemas";
import { diffVersions, isSameList } from "@/lib/gateways/version-diff";
import { check } from "./check";
import { unwaived } from "./gate";
import type { approveChange, Change, getReview, Verdict } from "./schemas";
import { type ChangeRow, findChange, toChange, transition } from "./store";

type Review = Reply<typeof getReview>;

/** Covers what an approver decides on, and not what merely moves with the clock. */
const digestOf = ({ id, edition, before, after }: ChangeRow, { reasons, adjustments }: Verdict): string =>
  sha256(
    JSON.stringify([
      id,
      edition,
      before,
      after,
      reasons.map(({ key, level }) => `${key} ${level}`).sort(),
      adjustments.toSorted(),
    ]),
  );

async function addingRecordOf(gatewayKey: number): Promise<Review["adding"]> {
  const revisions = await prisma().revision.findMany({ where: { gatewayKey }, orderBy: { since: "asc" } });
  const failures = await prisma().change.findMany({ where: { gatewayKey, state: "failed", sentAt: { not: null } } });
  const adds = (before: string[] | undefined, after: string[]): boolean =>
    !!before?.length && diffVersions(before, after).added.length > 0;
  const workedAt = revisions.findLast(({ supportedVersions }, i) =>
    adds(revisions[i - 1]?.supportedVersions, supportedVersions),
  )?.since;
  if (failures.some(({ before, after, sentAt }) => adds(before, after) && sentAt && (!workedAt || sentAt > workedAt)))
    return "refused";
  return workedAt ? "worked" : "untried";
}

export async function reviewOf(id: number): Promise<Review> {
  const row = await findChange(id);
  const verdict = await check(row.gatewayKey, row.after);
  return {
    verdict,
    unwaived: unwaived(verdict, toChange(row).waivers, Date.now()).map(({ key }) => key),
    adding: await addingRecordOf(row.gatewayKey),
    digest: digestOf(row, verdict),
  };
}

async function requireSecondPerson(tx: Transaction, actor: Actor, { authorIds }: ChangeRow): Promise<void> {
  if (authorIds.includes(actor.id))
    throw new Refusal("forbidden", "A change is reviewed by someone who neither wrote nor edited it.");
  if (!(await tx.user.findUnique({ where: { id: actor.id } }))) {
    throw new Refusal(
      "forbidden",
      "A review needs a person, and this token belongs to nobody. Set ERAWATCH_TOKEN to one of your own.",
    );
  }
}

async function requireCurrent(tx: Transaction, { gatewayKey, before }: ChangeRow): Promise<void> {
  if (!isSameList(before, (await latestRevision(tx, gatewayKey))?.supportedVersions ?? [])) {
    throw new Refusal(
      "conflict",
      "The gateway's list has changed since this was proposed. Edit the change to bring it up to date.",
    );
  }
}

export async function approve(
  actor: Principal,
  id: number,
  request: Parsed<typeof approveChange>["body"],
): Promise<Change> {
  const { digest, comment, acknowledgeRemoval, override: isOverride } = request;
  if (isOverride && !may(actor.role, "administer"))
    throw new Refusal("forbidden", "Only an admin may override a review.");
  const seen = await findChange(id);
  const verdict = await check(seen.gatewayKey, seen.after);

  const row = await transition(actor, id, ["proposed"], async (row, tx) => {
    if (!isOverride) await requireSecondPerson(tx, actor, row);
    await requireCurrent(tx, row);
    if (row.edition !== seen.edition || digest !== digestOf(row, verdict)) {
      throw new Refusal("conflict", "The change or its verdict is no longer what you saw. Look at it again.");
    }
    const { before, after, waivers } = toChange(row);
    const open = unwaived(verdict, waivers, Date.now());
    if (open.length > 0 && !isOverride) {
      throw new Refusal(
        "conflict",
        `The verdict is ${verdict.verdict}, and ${plural(open.length, "reason has", "reasons have")} no waiver. The first: ${open[0]?.text}`,
      );
    }
    if (verdict.removed.length > 0 && !acknowledgeRemoval) {
      throw new Refusal(
        "invalid",
        "Acknowledge that AWS may refuse to add a removed version back, so that this may be for good.",
      );
    }
    const approval = { byId: actor.id, byName: actor.name, at: iso(Date.now()), comment, isOverride, verdict };
    const detail = { comment, before, after, waivers, acknowledgeRemoval, verdict };
    return { action: isOverride ? "override" : "approve", detail, data: { state: "approved", approval, note: null } };
  });
  return toChange(row);
}

export async function reject(actor: Actor, id: number, comment: string): Promise<Change> {
  const row = await transition(actor, id, ["proposed", "approved", "scheduled"], async (row, tx) => {
    await requireSecondPerson(tx, actor, row);
    return { action: "reject", detail: { comment }, data: { state: "rejected", note: `${actor.name}: ${comment}` } };
  });
  return toChange(row);
}

export function requireWritable({ gateway }: Pick<ChangeRow, "gateway">): void {
  if (isWrittenByErawatch(gateway) && !gateway.writesAllowed) {
    throw new Refusal("forbidden", `${gateway.id} is read-only. An admin can allow writes in its settings.`);
  }
}

/** The worker does the rest. */
export async function schedule(actor: Actor, id: number, at: number = Date.now()): Promise<Change> {
  const row = await transition(actor, id, ["approved", "scheduled"], async (row, tx) => {
    requireWritable(row);
    await requireCurrent(tx, row);
    return { action: "schedule", detail: { at: iso(at) }, data: { state: "scheduled", applyAt: new Date(at) } };
  });
  return toChange(row);
}
