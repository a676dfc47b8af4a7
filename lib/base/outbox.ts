import type { Transaction } from "./prisma";
import { query, type Sql } from "./sql";
import type { Range } from "./time";

/** Work owed to a gateway's traffic. An event is deleted in the transaction that does its work. */
export type OutboxEvent =
  | { type: "appended" }
  /** The slice that holds this moment rests on something that has changed. */
  | { type: "refold"; at: number }
  /** These slices have new rollups, which the longer ones do not have yet. */
  | { type: "counted"; slices: { from: number; to: number }[] }
  | { type: "probed"; requests: { id: string; at: number }[] }
  | { type: "clientsRegrouped"; clientIds: number[] }
  /** Connections need judging again: the listed ones, and those opened in that time, of that client if one is named. */
  | { type: "judge"; from?: number; to?: number; connectionIds?: number[]; clientId?: number }
  /** Disappears once everything written before it is done. */
  | { type: "barrier" };

export interface Owed<Event = OutboxEvent> {
  id: number;
  event: Event;
}

/** A trigger on the table notifies this channel. */
export const OUTBOX_CHANNEL = "erawatch_outbox";

export async function owe<Event extends OutboxEvent>(
  sql: Sql,
  gatewayKey: number,
  events: Event[],
  delay: number | ((event: Event) => number) = 0,
): Promise<Owed<Event>[]> {
  if (events.length === 0) return [];
  // The column would round the time up, and hide the event from whoever looks at once.
  return query(
    sql,
    `INSERT INTO outbox (gateway_key, event, due_at)
     SELECT $1, event, date_trunc('milliseconds', now()) + delay * interval '1 millisecond'
     FROM ROWS FROM (jsonb_array_elements($2), unnest($3::float8[])) owed(event, delay) RETURNING id, event`,
    [gatewayKey, JSON.stringify(events), events.map(typeof delay === "number" ? () => delay : delay)],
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

/** New records wait only so that more can gather, and go along with anything that is due. Refolds wait unless someone does. */
export function readOwed(sql: Sql, gatewayKey: number): Promise<Owed[]> {
  return query(
    sql,
    `SELECT id, event FROM outbox WHERE gateway_key = $1 AND (
       due_at <= now() OR event->>'type' = 'appended' OR
       event->>'type' = 'refold' AND EXISTS (SELECT FROM outbox WHERE gateway_key = $1 AND event->>'type' = 'barrier'))`,
    [gatewayKey],
  );
}

/** All the refolds of a range, due or not. */
export async function dischargeRefolds(sql: Sql, gatewayKey: number, { from, to }: Range): Promise<void> {
  await sql.query(
    "DELETE FROM outbox WHERE gateway_key = $1 AND (event->>'at')::bigint >= $2 AND (event->>'at')::bigint < $3",
    [gatewayKey, from, to],
  );
}

export async function discharge(sql: Sql, done: Owed[]): Promise<void> {
  if (done.length > 0) await sql.query("DELETE FROM outbox WHERE id = ANY($1)", [done.map(({ id }) => id)]);
}

/** Whether anything stored has yet to reach the figures. */
export async function isBehind(sql: Sql, gatewayKey: number): Promise<boolean> {
  const text = "SELECT FROM outbox WHERE gateway_key = $1 AND (due_at <= now() OR event->>'type' <> 'judge') LIMIT 1";
  return (await query(sql, text, [gatewayKey])).length > 0;
}

export async function anyStillOwed(sql: Sql, owed: Owed[]): Promise<boolean> {
  return (await query(sql, "SELECT FROM outbox WHERE id = ANY($1) LIMIT 1", [owed.map(({ id }) => id)])).length > 0;
}

export type OwedOfType<Type extends OutboxEvent["type"]> = Owed<Extract<OutboxEvent, { type: Type }>>;

export const ofType = <Type extends OutboxEvent["type"]>(owed: Owed[], type: Type): OwedOfType<Type>[] =>
  owed.filter((item): item is OwedOfType<Type> => item.event.type === type);

/** Whether a fold has left slices before that time stale, or any counts unsummed. */
export async function hasUnfinishedFold(sql: Sql, gatewayKey: number, before: number): Promise<boolean> {
  const text =
    "SELECT FROM outbox WHERE gateway_key = $1 AND (event->>'type' = 'counted' OR (event->>'at')::bigint < $2) LIMIT 1";
  return (await query(sql, text, [gatewayKey, before])).length > 0;
}
