import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Reply } from "@/lib/base/contract";
import { randomSecret, sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import type { createToken, listTokens } from "./schemas";

export async function tokensOf(owner: Actor): Promise<Reply<typeof listTokens>> {
  const tokens = await prisma().apiToken.findMany({ where: { userId: owner.id }, orderBy: { createdAt: "desc" } });
  return { tokens: tokens.map(({ id, name, createdAt }) => ({ id, name, createdAt: createdAt.toISOString() })) };
}

export function issueToken(owner: Actor, name: string): Promise<Reply<typeof createToken>> {
  const secret = `erw_${randomSecret()}`;
  return audited(owner, async (tx, audit) => {
    if (!(await tx.user.findUnique({ where: { id: owner.id } }))) {
      throw new Refusal("forbidden", "A token belongs to a person. Sign in to make one.");
    }
    const { id, createdAt } = await tx.apiToken.create({ data: { name, hash: sha256(secret), userId: owner.id } });
    audit("token.create", `token:${id}`, { name });
    return { id, name, createdAt: createdAt.toISOString(), secret };
  });
}

export function withdrawToken(owner: Actor, id: string): Promise<typeof DONE> {
  return audited(owner, async (tx, audit) => {
    const { count } = await tx.apiToken.deleteMany({ where: { id, userId: owner.id } });
    if (count === 0) throw new Refusal("notFound", "You have no such token.");
    audit("token.revoke", `token:${id}`);
    return DONE;
  });
}
