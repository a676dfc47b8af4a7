import { hasUnfinishedFold } from "@/lib/base/outbox";
import { settings } from "@/lib/base/settings";
import { exclusively, inTransaction, LOCKS, pool, query, type Sql } from "@/lib/base/sql";
import { DAY, HOUR, hourOf, iso, SECOND } from "@/lib/base/time";
import { unfoldedBlocks } from "../blocks/unfolded.sql";
import { DISPUTE_LASTS } from "../connections/answers";
import { firstIdAt } from "../connections/connection";
import { REQUEST_DIMENSIONS } from "../rollups/dimensions";
import { GRAINS } from "../slices/tiling";

/** Requests before this are due to go. */
function cutoff(): number | undefined {
  const days = settings().ERAWATCH_RETENTION_DAYS;
  return days === undefined ? undefined : hourOf(Date.now() - days * DAY);
}

/** Not while old records are still coming, since a backfill that froze half-way would stay half counted. */
export async function gatewaysPastRetention(): Promise<number[]> {
  const before = cutoff();
  if (before === undefined) return [];
  const text = `SELECT key FROM gateway
    WHERE (SELECT max(folded_at) FROM slice WHERE gateway_key = key AND start < $1) < now() - interval '1 hour'`;
  return (await query<{ key: number }>(pool(), text, [iso(before)])).map(({ key }) => key);
}

async function deleteBefore(sql: Sql, gatewayKey: number, time: number): Promise<void> {
  const run = (text: string, ...more: unknown[]): Promise<unknown> => sql.query(text, [gatewayKey, iso(time), ...more]);
  await run(`INSERT INTO horizon (gateway_key, frozen_before) VALUES ($1, $2)
    ON CONFLICT (gateway_key) DO UPDATE SET frozen_before = $2`);
  await run("DELETE FROM block WHERE gateway_key = $1 AND first_at < $2");
  await run("DELETE FROM slice WHERE gateway_key = $1 AND start < $2");
  await run(
    "DELETE FROM rollup WHERE gateway_key = $1 AND start < $2 AND dimension = ANY($3) AND seconds = ANY($4)",
    [...REQUEST_DIMENSIONS, "finding"],
    GRAINS.filter((grain) => grain < HOUR).map((grain) => grain / SECOND),
  );
  await run(
    "DELETE FROM answer WHERE gateway_key = $1 AND at < $2::timestamptz - $3 * interval '1 millisecond'",
    DISPUTE_LASTS,
  );
  // A connection goes as a whole, once it has no request left. Those of the last hour may still await a replica.
  await run(
    `WITH ended AS (
       DELETE FROM connection_hour h WHERE gateway_key = $1 AND connection_id < $3 AND NOT EXISTS (
         SELECT FROM connection_hour WHERE gateway_key = $1 AND connection_id = h.connection_id AND hour >= $2)
       RETURNING connection_id)
     DELETE FROM segment WHERE gateway_key = $1 AND connection_id < $3 AND connection_id IN (SELECT connection_id FROM ended)`,
    firstIdAt(time - HOUR),
  );
}

/** Records that were accepted before their hour froze must be counted first. */
async function hasWorkBefore(sql: Sql, gatewayKey: number, time: number): Promise<boolean> {
  if ((await unfoldedBlocks(sql, gatewayKey)).some(({ firstAt }) => firstAt < time)) return true;
  return hasUnfinishedFold(sql, gatewayKey, time);
}

/** Deletes a gateway's oldest day of requests past retention, and freezes its rollups. Returns false if it is busy. */
export async function retireRequests(gatewayKey: number): Promise<boolean> {
  const before = cutoff();
  let retired = false;
  await exclusively(LOCKS.traffic, gatewayKey, async (sql) => {
    const text = "SELECT start FROM slice WHERE gateway_key = $1 ORDER BY start LIMIT 1";
    const [oldest] = await query<{ start: number }>(sql, text, [gatewayKey]);
    if (before === undefined || !oldest || oldest.start >= before) return;
    const until = Math.min(before, hourOf(oldest.start) + DAY);
    if (await hasWorkBefore(sql, gatewayKey, until)) return;
    await inTransaction(sql, () => deleteBefore(sql, gatewayKey, until));
    retired = true;
  });
  return retired;
}
