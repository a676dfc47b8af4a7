import { isBehind } from "@/lib/base/outbox";
import { pool } from "@/lib/base/sql";
import { settle } from "./append";

/** Waits for records that are stored and not yet counted. With none, it writes nothing. */
export async function bringUpToDate(gatewayKey: number): Promise<void> {
  if (await isBehind(pool(), gatewayKey)) await settle([gatewayKey]);
}
