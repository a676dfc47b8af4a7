import { isRefusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { exclusively, LOCKS } from "@/lib/base/sql";
import { SECOND } from "@/lib/base/time";
import { probeAfter } from "./after-probe";
import { resolve, start } from "./apply";
import { lookForDrift, reconcile } from "./drift";
import type { ChangeState } from "./schemas";
import { type ChangeRow, WITH_GATEWAY } from "./store";
import { keepWatch } from "./watch";

async function step(gatewayKey: number): Promise<void> {
  const inState = (state: ChangeState, more: object = {}): Promise<ChangeRow | null> =>
    prisma().change.findFirst({
      where: { gatewayKey, state, ...more },
      orderBy: [{ isUndo: "desc" }, { applyAt: "asc" }],
      ...WITH_GATEWAY,
    });

  const applying = await inState("applying");
  if (applying) return resolve(applying).then(() => reconcile(gatewayKey));

  const gateway = await prisma().gateway.findUniqueOrThrow({ where: { key: gatewayKey } });
  const aRoundAgo = Date.now() - settings().ERAWATCH_POLL_SECONDS * SECOND;
  const isDue = (gateway.checkedAt?.getTime() ?? 0) <= aRoundAgo;
  if (isDue && gateway.driver === "agentcore") await lookForDrift(gateway);
  else if (isDue) await prisma().gateway.update({ where: { key: gatewayKey }, data: { checkedAt: new Date() } });
  await reconcile(gatewayKey);

  // One change at a time: the next waits until the last one's watch is over, unless it undoes it.
  const isBusy =
    (await prisma().change.count({ where: { gatewayKey, state: { in: ["watching", "handedOver"] } } })) > 0;
  const next = await inState("scheduled", { applyAt: { lte: new Date() } });
  if (next && (next.isUndo || !isBusy)) return start(next);

  const watching = isDue && (await inState("watching"));
  if (!watching) return;
  // Traffic follows a new list within seconds, so the probe waits one round.
  if (!watching.probe && (watching.appliedAt?.getTime() ?? 0) <= aRoundAgo) await probeAfter(watching);
  await keepWatch(watching);
}

/** Takes a gateway's changes one step further. Each step starts from what is stored, so any may follow a crash. */
export function tend(gatewayKey: number): Promise<boolean> {
  return exclusively(LOCKS.changes, gatewayKey, () =>
    step(gatewayKey).catch((error: unknown) => {
      // Someone cancelled, edited or locked the change meanwhile. The next step sees that.
      if (!isRefusal(error) || !["conflict", "forbidden"].includes(error.code)) throw error;
    }),
  );
}
