import { gatewaysOwed } from "@/lib/base/outbox";
import { settings } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { catchUp } from "@/lib/traffic/fold/catch-up";

/** A kind of background work. What is due is read from the database each time, so no job can be lost or left locked. */
export interface Duty {
  name: string;
  due(): Promise<number[]>;
  /** Returns false if another process has it in hand. */
  run(key: number): Promise<boolean>;
  /** Whether to look for more at once after doing some. */
  isEager: boolean;
}

const keysOf = async (text: string, values: unknown[] = []): Promise<number[]> =>
  (await query<{ key: number }>(pool(), text, values)).map(({ key }) => key);

// The AWS SDK and Prisma load only once there is work that needs them.
export const DUTIES: Duty[] = [
  { name: "Folding", due: () => gatewaysOwed(pool()), run: catchUp, isEager: true },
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
];
