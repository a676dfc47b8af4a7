import type { Transaction } from "./prisma";
import { query, type Sql } from "./sql";

/** Work owed to a gateway's traffic. An event is deleted in the transaction that does its work. */
export type OutboxEvent =
  | { type: "hourChanged"; hour: number }
  | { type: "probed"; requests: { id: string; at: number }[] }
  | { type: "clientsRegrouped"; clientIds: number[] }
  /** Connections opened from that time on, and the listed older ones, need judging again. */
  | { type: "judge"; from?: number; connectionIds?: number[]; clientId?: number }
  /** Disappears once everything written before it is done. */
  | { type: "barrier" };

export interface Owed<Event = OutboxEvent> {
  id: number;
  event: Event;
}

/** A trigger on the table notifies this channel. */
export const OUTBOX_CHANNEL = "erawatch_outbox";

export function owe<Event extends OutboxEvent>(
  sql: Sql,
  gatewayKey: number,
  events: Event[],
  delay: number = 0,
): Promise<Owed<Event>[]> {
  return query(
    sql,
    `INSERT INTO outbox (gateway_key, event, due_at)
     SELECT $1, event, now() + $3 * interval '1 millisecond' FROM jsonb_array_elements($2) event RETURNING id, event`,
    [gatewayKey, JSON.stringify(events), delay],
  );
}

/** Part of an audited write. Without a gateway, the event goes to all. */
export async function announce(tx: Transaction, event: OutboxEvent, gatewayKey?: number): Promise<void> {
  const gateways = await tx.gateway.findMany({ where: { key: gatewayKey }, select: { key: true } });
  await tx.outboxEvent.createMany({
    data: gateways.map(({ key }) => ({ gatewayKey: key, event, dueAt: new Date(0) })),
  });
}

export async function gatewaysOwed(sql: Sql): Promise<number[]> {
  const rows = await query<{ key: number }>(
    sql,
    "SELECT gateway_key AS key FROM outbox WHERE due_at <= now() GROUP BY 1 ORDER BY min(id)",
  );
  return rows.map(({ key }) => key);
}

/** Changed hours wait only so that more can gather, and are taken along with anything that is due. */
export function readOwed(sql: Sql, gatewayKey: number): Promise<Owed[]> {
  return query(
    sql,
    "SELECT id, event FROM outbox WHERE gateway_key = $1 AND (due_at <= now() OR event->>'type' = 'hourChanged')",
    [gatewayKey],
  );
}

export async function discharge(sql: Sql, done: Owed[]): Promise<void> {
  if (done.length > 0) await sql.query("DELETE FROM outbox WHERE id = ANY($1)", [done.map(({ id }) => id)]);
}

/** Whether anything stored has yet to reach the figures. */
export async function isBehind(sql: Sql, gatewayKey: number): Promise<boolean> {
  return (await readOwed(sql, gatewayKey)).length > 0;
}

export async function anyStillOwed(sql: Sql, owed: Owed[]): Promise<boolean> {
  return (await query(sql, "SELECT FROM outbox WHERE id = ANY($1) LIMIT 1", [owed.map(({ id }) => id)])).length > 0;
}
