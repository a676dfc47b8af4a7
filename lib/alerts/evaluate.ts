import { prisma, type Transaction } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { findGateway } from "@/lib/gateways/find";
import type { Alert as Row } from "@/lib/generated/prisma/client";
import { describe, worstFirst } from "./alerts";
import { queueMessages } from "./delivery/channels";
import { ALERT_KINDS, type AlertKind } from "./kinds";
import { awaitingReview, drift, failedChange } from "./rules/changes";
import { belowExpected, blocked, downgrade, newClient } from "./rules/clients";
import { expired } from "./rules/dates";
import { refusals } from "./rules/refusals";
import { type Condition, type Rule, type Situation, situationOf } from "./rules/situation";
import { silentSource } from "./rules/sources";

const RULES: Record<AlertKind, Rule> = {
  failedChange,
  blocked,
  refusals,
  downgrade,
  belowExpected,
  drift,
  silentSource,
  newClient,
  expired,
  awaitingReview,
};

type Found = Condition & { kind: AlertKind };

const keyOf = ({ kind, subject }: Pick<Row, "kind" | "subject">): string => `${kind} ${subject}`;
const among = (rows: Row[]): { id: { in: number[] } } => ({ id: { in: rows.map(({ id }) => id) } });

/** Opens an alert for each condition that is news, rewords those that last, and resolves the rest. */
async function reconcile(tx: Transaction, gatewayKey: number, found: Found[], now: Date): Promise<Row[]> {
  const known = await tx.alert.findMany({
    where: { gatewayKey, OR: [{ resolvedAt: null }, { silencedUntil: { gt: now } }] },
  });
  const gone = new Map(known.filter(({ resolvedAt }) => !resolvedAt).map((alert) => [keyOf(alert), alert]));
  const silences = new Map(known.map((alert) => [keyOf(alert), alert.silencedUntil]));

  const fresh = [];
  for (const { isOldNews, ...condition } of found) {
    const key = keyOf(condition);
    const open = gone.get(key);
    gone.delete(key);
    if (!open && !isOldNews) fresh.push({ ...condition, gatewayKey, openedAt: now, silencedUntil: silences.get(key) });
    else if (open && (open.title !== condition.title || open.text !== condition.text)) {
      await tx.alert.update({ where: { id: open.id }, data: condition });
    }
  }
  await tx.alert.createMany({ data: fresh });
  return tx.alert.updateManyAndReturn({ where: among([...gone.values()]), data: { resolvedAt: now } });
}

/** Open alerts that the channels have yet to hear of, or are to hear of again now that a silence has run out. */
async function takeUnannounced(tx: Transaction, gatewayKey: number, now: Date): Promise<Row[]> {
  return tx.alert.updateManyAndReturn({
    where: {
      gatewayKey,
      resolvedAt: null,
      acknowledgedBy: null,
      OR: [{ announced: false, silencedUntil: null }, { silencedUntil: { lte: now } }],
    },
    data: { announced: true, silencedUntil: null },
  });
}

/** Alerts and their messages commit together, so a crash neither loses nor repeats one. */
async function record(tx: Transaction, { gateway, heard, now }: Situation, found: Found[]): Promise<void> {
  const at = new Date(now);
  // The row's lock keeps two workers apart, and the one that looked earlier gives way.
  const { count } = await tx.alertMonitor.updateMany({
    where: { gatewayKey: gateway.key, OR: [{ evaluatedAt: null }, { evaluatedAt: { lte: at } }] },
    data: { evaluatedAt: at, heard },
  });
  if (count === 0) return;

  const resolved = (await reconcile(tx, gateway.key, found, at)).filter(({ announced }) => announced);
  const opened = await takeUnannounced(tx, gateway.key, at);
  for (const [type, rows] of [
    ["alerts.resolved", resolved],
    ["alerts.opened", opened],
  ] as const) {
    if (rows.length > 0)
      await queueMessages(tx, type, gateway.id, (await describe(tx, gateway.id, rows)).sort(worstFirst));
  }
}

export async function evaluate(gatewayKey: number, now: number = Date.now()): Promise<void> {
  await prisma().alertMonitor.createMany({ data: { gatewayKey }, skipDuplicates: true });
  const situation = await situationOf(await findGateway(gatewayKey), now);
  const found: Found[] = [];
  for (const kind of ALERT_KINDS.filter((each) => !situation.thresholds.off.includes(each))) {
    for (const condition of await RULES[kind](situation)) found.push({ ...condition, kind });
  }
  await prisma().$transaction((tx) => record(tx, situation, found), { maxWait: 60_000, timeout: 60_000 });
}

/** Evaluates a gateway unless another worker has taken this turn. After a crash the next turn makes up for it. */
export async function takeTurn(gatewayKey: number): Promise<boolean> {
  const taken = await query(
    pool(),
    `INSERT INTO alert_monitor (gateway_key, due_at) VALUES ($1, now() + $2 * interval '1 second')
     ON CONFLICT (gateway_key) DO UPDATE SET due_at = excluded.due_at WHERE alert_monitor.due_at <= now() RETURNING 1`,
    [gatewayKey, settings().ERAWATCH_POLL_SECONDS],
  );
  if (taken.length > 0) await evaluate(gatewayKey);
  return taken.length > 0;
}
