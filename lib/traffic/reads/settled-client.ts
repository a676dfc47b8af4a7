import { gatewaysOwed } from "@/lib/base/outbox";
import { pool } from "@/lib/base/sql";
import { readClient } from "@/lib/clients/read.sql";
import type { ClientWithIdentities } from "@/lib/clients/schemas";
import { settle } from "../append";

/** A client that was just edited, once history reflects the edit. */
export async function settledClient(id: number): Promise<ClientWithIdentities> {
  await settle(await gatewaysOwed(pool()));
  return readClient(id);
}
