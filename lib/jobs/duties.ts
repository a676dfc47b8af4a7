import { gatewaysOwed } from "@/lib/base/outbox";
import { settings } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { catchUp } from "@/lib/traffic/fold/catch-up";
import { gatewaysPastRetention, retireRequests } from "@/lib/traffic/retention/retire";

/** A kind of background work. What is due is read from the database each time, so no job can be lost or left locked. */
export interface Duty {
  name: string;
  due(): Promise<number[]>;
  /** Returns false if another process has it in hand. */
  run(key: number): Promise<boolean>;
  /** Whether to look for more at once after doing some. */
  isEager: boolean;
  /** How many keys it may work on at a time; one by default. */
  atOnce?: number;
}

const keysOf = async (text: string, values: unknown[] = []): Promise<number[]> =>
  (await query<{ key: number }>(pool(), text, values)).map(({ key }) => key);

// The AWS SDK and Prisma load only once there is work that needs them.
export const DUTIES: Duty[] = [
  { name: "Folding", due: () => gatewaysOwed(pool()), run: catchUp, isEager: true, atOnce: 4 },
  {
    name: "Polling",
    due: () => keysOf("SELECT id AS key FROM log_source WHERE due_at <= $1 ORDER BY due_at", [new Date()]),
    run: async (id) => (await import("@/lib/ingest/sources/poll")).poll(id),
    isEager: true,
  },
  {
    name: "Tending changes",
    due: () =>
      keysOf(
        `SELECT gateway_key AS key FROM change WHERE state IN ('proposed', 'approved', 'scheduled', 'applying', 'handedOver', 'watching')
         UNION SELECT key FROM gateway WHERE driver = 'agentcore' AND coalesce(checked_at, '-infinity') <= now() - $1 * interval '1 second'`,
        [settings().ERAWATCH_POLL_SECONDS],
      ),
    run: async (key) => (await import("@/lib/changes/tend")).tend(key),
    isEager: false,
  },
  {
    name: "Evaluating alerts",
    due: () =>
      keysOf(
        "SELECT key FROM gateway LEFT JOIN alert_monitor ON gateway_key = key WHERE due_at IS NULL OR due_at <= now()",
      ),
    run: async (key) => (await import("@/lib/alerts/evaluate")).takeTurn(key),
    isEager: false,
  },
  {
    name: "Delivering alerts",
    due: () =>
      keysOf(
        `SELECT key FROM (SELECT DISTINCT ON (channel_id) channel_id AS key, due_at FROM alert_delivery
         WHERE state = 'pending' ORDER BY channel_id, id) oldest WHERE due_at <= now()`,
      ),
    run: async (id) => (await import("@/lib/alerts/delivery/deliver")).deliverNext(id),
    isEager: false,
    atOnce: 8,
  },
  { name: "Retiring old requests", due: gatewaysPastRetention, run: retireRequests, isEager: false },
];
