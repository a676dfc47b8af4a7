import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import type { Parsed, Reply, Role } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import type { Account, User as Row } from "@/lib/generated/prisma/client";
import type { listUsers, User, updateUser } from "./schemas";

/** better-auth's name for a password, where other accounts have an issuer. */
export const PASSWORD_PROVIDER = "credential";

const include = { accounts: true } as const;

const describe = ({ id, name, email, role, disabled, accounts }: Row & { accounts: Account[] }): User => ({
  id,
  name,
  email,
  role,
  disabled,
  issuer: accounts.find(({ providerId }) => providerId !== PASSWORD_PROVIDER)?.providerId ?? null,
});

export async function findUser(id: string, tx: Transaction = prisma()): Promise<User> {
  const user = await tx.user.findUnique({ where: { id }, include });
  if (!user) throw new Refusal("notFound", "There is no such user.");
  return describe(user);
}

export async function allUsers(): Promise<Reply<typeof listUsers>> {
  return { users: (await prisma().user.findMany({ include, orderBy: { createdAt: "asc" } })).map(describe) };
}

/** Ends every way back in that a user holds. */
export async function shutOut(tx: Transaction, userId: string): Promise<void> {
  await tx.session.deleteMany({ where: { userId } });
  await tx.apiToken.deleteMany({ where: { userId } });
  await tx.invitation.deleteMany({ where: { OR: [{ userId }, { madeById: userId }] } });
}

/** Otherwise a link made as an admin would make them one again. */
export async function noteNewRole(tx: Transaction, audit: Audit, id: string, before: Role, after: Role): Promise<void> {
  await tx.invitation.deleteMany({ where: { madeById: id } });
  audit("user.setRole", `user:${id}`, { before, after });
}

export function changeUser(actor: Actor, id: string, changes: Parsed<typeof updateUser>["body"]): Promise<User> {
  return audited(actor, async (tx, audit) => {
    const before = await findUser(id, tx);
    const after = describe(await tx.user.update({ where: { id }, data: changes, include }));
    if (before.role === "admin" && (await tx.user.count({ where: { role: "admin", disabled: false } })) === 0) {
      throw new Refusal("conflict", "This is the only admin. Make someone else an admin first.");
    }
    if (after.role !== before.role) {
      if (before.issuer)
        throw new Refusal("conflict", "This role comes from the user's groups at the identity provider.");
      await noteNewRole(tx, audit, id, before.role, after.role);
    }
    if (after.disabled !== before.disabled) audit(after.disabled ? "user.disable" : "user.enable", `user:${id}`);
    if (after.disabled) await shutOut(tx, id);
    return after;
  });
}
