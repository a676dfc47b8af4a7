import { audited } from "@/lib/audit/chain";
import { DONE, may, type Parsed, type Reply } from "@/lib/base/contract";
import { randomSecret, sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { DAY, iso } from "@/lib/base/time";
import type { Prisma } from "@/lib/generated/prisma/client";
import type { Principal } from "./authenticate";
import type { createToken, listTokens } from "./schemas";
import { pausesAt } from "./token-pause";
import { PASSWORD_PROVIDER } from "./users";

type Token = Reply<typeof listTokens>["tokens"][number];

const include = { user: { include: { accounts: { where: { providerId: { not: PASSWORD_PROVIDER } } } } } } as const;

function describe(token: Prisma.ApiTokenGetPayload<{ include: typeof include }>): Token {
  const pause = pausesAt(token.scope, token.user?.accounts[0]?.updatedAt.getTime() ?? null);
  return {
    id: token.id,
    name: token.name,
    scope: token.scope,
    gatewayId: token.gatewayId,
    owner: token.user?.name ?? null,
    createdAt: token.createdAt.toISOString(),
    expiresAt: token.expiresAt.toISOString(),
    pausesAt: pause === null ? null : iso(pause),
    lastUsedAt: token.lastUsedAt?.toISOString() ?? null,
  };
}

const managedBy = (actor: Principal): { userId?: string } =>
  may(actor.role, "administer") ? {} : { userId: actor.id };

/** Everyone may keep tokens, so these writes ask only for `read`, which a read-only token holds too. */
function requireFullScope({ scope }: Principal): void {
  if (scope !== "full") throw new Refusal("forbidden", "This token cannot make or revoke tokens.");
}

export async function tokensOf(actor: Principal): Promise<Reply<typeof listTokens>> {
  const tokens = await prisma().apiToken.findMany({
    where: managedBy(actor),
    include,
    orderBy: { createdAt: "desc" },
  });
  return { tokens: tokens.map(describe) };
}

export function issueToken(
  actor: Principal,
  { days, ...wanted }: Parsed<typeof createToken>["body"],
): Promise<Reply<typeof createToken>> {
  const secret = `erw_${randomSecret()}`;
  // Otherwise a stolen token could renew itself for ever.
  const expiresAt = new Date(Math.min(Date.now() + days * DAY, actor.expiresAt ?? Number.POSITIVE_INFINITY));
  return audited(actor, async (tx, audit) => {
    requireFullScope(actor);
    const owner = await tx.user.findUnique({ where: { id: actor.id } });
    if (!owner && wanted.scope === "full") {
      throw new Refusal("forbidden", "A full token acts as a person. Sign in to make one, or choose a narrower scope.");
    }
    if (wanted.scope === "ingest" && !may(actor.role, "ingest")) {
      throw new Refusal("forbidden", "An ingest token needs the operator role or a higher one.");
    }
    if (wanted.gatewayId && !(await tx.gateway.findUnique({ where: { id: wanted.gatewayId } }))) {
      throw new Refusal("notFound", `There is no gateway ${wanted.gatewayId}. Register it first.`);
    }
    const token = await tx.apiToken.create({
      data: { ...wanted, expiresAt, hash: sha256(secret), userId: owner?.id },
      include,
    });
    audit("token.create", `token:${token.id}`, { ...wanted, expiresAt });
    return { ...describe(token), secret };
  });
}

export function withdrawToken(actor: Principal, id: string): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    requireFullScope(actor);
    const { count } = await tx.apiToken.deleteMany({ where: { id, ...managedBy(actor) } });
    if (count === 0) throw new Refusal("notFound", "You have no such token.");
    audit("token.revoke", `token:${id}`);
    return DONE;
  });
}
