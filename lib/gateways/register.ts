import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import type { Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import type { Gateway } from "@/lib/generated/prisma/client";
import { recordRevision } from "./revisions";
import type { registerGateway } from "./schemas";

const MAX_GATEWAYS = 1000;

export async function findOrCreate(tx: Transaction, audit: Audit, id: string): Promise<Gateway> {
  const known = await tx.gateway.findUnique({ where: { id } });
  if (known) return known;
  if ((await tx.gateway.count()) >= MAX_GATEWAYS) {
    throw new Refusal("tooLarge", `Cannot add ${id}: Erawatch keeps at most ${MAX_GATEWAYS} gateways.`);
  }
  audit("gateway.register", `gateway:${id}`);
  return tx.gateway.create({ data: { id } });
}

/** A gateway that a record names is registered by itself. */
export async function ensureGateway(actor: Actor, id: string): Promise<Gateway> {
  return (
    (await prisma().gateway.findUnique({ where: { id } })) ?? audited(actor, (tx, audit) => findOrCreate(tx, audit, id))
  );
}

export function register(actor: Actor, { id, history }: Parsed<typeof registerGateway>["body"]): Promise<Gateway> {
  return audited(actor, async (tx, audit) => {
    const gateway = await findOrCreate(tx, audit, id);
    const firstSeen = await tx.revision.findFirst({
      where: { gatewayKey: gateway.key, origin: { not: "declared" } },
      orderBy: { since: "asc" },
    });
    if (firstSeen && history.some(({ since }) => since >= firstSeen.since.getTime())) {
      throw new Refusal(
        "conflict",
        `Since ${firstSeen.since.toISOString()} the list of ${id} is read from AWS. Only earlier history can be declared.`,
      );
    }
    for (const revision of history)
      await recordRevision(tx, audit, actor, gateway, { ...revision, origin: "declared" });
    return gateway;
  });
}
