import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { announce } from "@/lib/base/outbox";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { iso } from "@/lib/base/time";
import type { GatewayRef } from "./find";
import type { registerGateway } from "./schemas";

const MAX_GATEWAYS = 1000;

async function findOrCreate(tx: Transaction, audit: Audit, id: string): Promise<GatewayRef> {
  const known = await tx.gateway.findUnique({ where: { id } });
  if (known) return known;
  if ((await tx.gateway.count()) >= MAX_GATEWAYS) {
    throw new Refusal("tooLarge", `Cannot add ${id}: Erawatch keeps at most ${MAX_GATEWAYS} gateways.`);
  }
  audit("gateway.register", `gateway:${id}`);
  return tx.gateway.create({ data: { id } });
}

/** A gateway that a record names is registered by itself. */
export async function ensureGateway(actor: Actor, id: string): Promise<GatewayRef> {
  return (
    (await prisma().gateway.findUnique({ where: { id } })) ?? audited(actor, (tx, audit) => findOrCreate(tx, audit, id))
  );
}

export function register(actor: Actor, { id, history }: Parsed<typeof registerGateway>["body"]): Promise<GatewayRef> {
  return audited(actor, async (tx, audit) => {
    const gateway = await findOrCreate(tx, audit, id);
    for (const { since, supportedVersions } of history) {
      const moment = { gatewayKey: gateway.key, since: new Date(since) };
      await tx.revision.upsert({
        where: { gatewayKey_since: moment },
        create: { ...moment, supportedVersions },
        update: { supportedVersions },
      });
      audit("gateway.declareVersions", `gateway:${id}`, { since: iso(since), supportedVersions });
    }
    if (history.length > 0) {
      await announce(tx, { type: "judge", from: Math.min(...history.map(({ since }) => since)) }, gateway.key);
    }
    return gateway;
  });
}
