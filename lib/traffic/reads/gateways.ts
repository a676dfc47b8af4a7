import { pool } from "@/lib/base/sql";
import { iso } from "@/lib/base/time";
import { findGateway, type GatewayRef, revisionsOf } from "@/lib/gateways/find";
import { settle } from "../append";
import { extentOf } from "../rollups/rollups.sql";
import type { GatewayStatus } from "../schemas";

export async function statusOf({ key, retireBy, ...gateway }: GatewayRef): Promise<GatewayStatus> {
  const [revisions, extent] = await Promise.all([revisionsOf(pool(), key), extentOf(pool(), key)]);
  return {
    ...gateway,
    retireBy: retireBy === null ? null : iso(retireBy),
    revisions: revisions.map(({ since, supportedVersions }) => ({ since: iso(since), supportedVersions })),
    firstAt: extent ? iso(extent.first) : null,
    lastAt: extent ? iso(extent.last) : null,
  };
}

/** A gateway that was just edited, once its findings reflect the edit. */
export async function settledGateway(id: string): Promise<GatewayStatus> {
  const gateway = await findGateway(id);
  await settle([gateway.key]);
  return statusOf(gateway);
}
