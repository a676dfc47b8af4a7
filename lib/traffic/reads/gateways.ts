import { pool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { type GatewayRef, revisionsOf } from "@/lib/gateways/find";
import { extentOf } from "../blocks/blocks.sql";
import type { GatewayStatus } from "../schemas";

export async function statusOf({ id, key, driver }: GatewayRef): Promise<GatewayStatus> {
  const [revisions, extent] = await Promise.all([revisionsOf(pool(), key), extentOf(pool(), key)]);
  return {
    id,
    driver,
    revisions: revisions.map(({ since, supportedVersions }) => ({ since: iso(since), supportedVersions })),
    firstAt: extent ? iso(extent.first) : null,
    lastAt: extent ? iso(extent.last) : null,
  };
}
