import { formatMinute } from "@/lib/base/format";
import { prisma } from "@/lib/base/prisma";
import { MINUTE } from "@/lib/base/time";
import { changeSchema, watchSchema } from "@/lib/changes/schemas";
import type { LightRow } from "@/lib/changes/store";
import { describeDiff, diffVersions, isSameList } from "@/lib/gateways/version-diff";
import { type Condition, type Situation, WEEK } from "./situation";

export const aboutChange = ({ id }: LightRow, says: string): Omit<Condition, "text"> => ({
  subject: `change:${id}`,
  title: `Change ${id} ${says}`,
  path: `/changes/${id}`,
});

export const awaitingReview = ({ changes, now, thresholds }: Situation): Condition[] =>
  changes
    .filter(({ state, createdAt }) => state === "proposed" && now - +createdAt >= thresholds.reviewMinutes * MINUTE)
    .map((change) => ({
      ...aboutChange(change, "awaits review"),
      text: `${change.authorName} proposes ${describeDiff(diffVersions(change.before, change.after))}: ${change.reason}`,
    }));

const watchOf = ({ watch }: LightRow): ReturnType<typeof watchSchema.parse> | null =>
  watchSchema.nullable().parse(watch);
const triedAt = ({ appliedAt, applyAt, createdAt }: LightRow): number => +(appliedAt ?? applyAt ?? createdAt);

function troubleWith(change: LightRow): Condition | undefined {
  const watch = watchOf(change);
  if (change.alarm.length > 0) {
    const text = `These fields differ too: ${change.alarm.join(", ")}.`;
    return { ...aboutChange(change, "altered more than the version list"), text };
  }
  if (change.state === "failed") {
    return { ...aboutChange(change, change.isUndo ? "failed to roll back" : "failed"), text: change.note ?? "" };
  }
  if (watch?.result === "failed") return { ...aboutChange(change, "failed its watch"), text: watch.text };
  const probe = changeSchema.shape.probe.parse(change.probe);
  return probe?.result === "failed" ? { ...aboutChange(change, "failed its probe"), text: probe.text } : undefined;
}

/** It lasts until a later change, such as the rollback, has passed its own watch. */
export function failedChange({ changes, now }: Situation): Condition[] {
  const healthy = changes.filter((change) => watchOf(change)?.result === "healthy");
  const since = Math.max(now - WEEK, ...healthy.map(triedAt));
  return changes.filter((change) => triedAt(change) >= since).flatMap((change) => troubleWith(change) ?? []);
}

export async function drift({ gateway, now }: Situation): Promise<Condition[]> {
  const [current, previous, older] = await prisma().revision.findMany({
    where: { gatewayKey: gateway.key, since: { lte: new Date(now) } },
    orderBy: { since: "desc" },
    take: 3,
  });
  const isRecentDrift = (revision: typeof current): boolean =>
    revision?.origin === "drift" && now - +revision.since < WEEK;
  if (!current || !previous || !isRecentDrift(current)) return [];
  const wasPutBack = isRecentDrift(previous) && older && isSameList(older.supportedVersions, current.supportedVersions);
  const diff = describeDiff(diffVersions(previous.supportedVersions, current.supportedVersions));
  if (wasPutBack || diff === "") return [];
  return [
    {
      subject: `revision:${current.id}`,
      title: "The version list was changed outside Erawatch",
      text: `${diff} at ${formatMinute(+current.since)} UTC, with no review here.`,
      path: "/changes",
    },
  ];
}
