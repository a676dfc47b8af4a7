import { type Audit, audited, SYSTEM } from "@/lib/audit/chain";
import type { Transaction } from "@/lib/base/prisma";
import type { User } from "@/lib/generated/prisma/client";
import type { SsoFailure } from "../schemas";
import { noteNewRole, shutOut } from "../users";
import type { Identity } from "./provider";

type Account = { providerId: string; accountId: string };

/** The password goes, so that the provider alone decides from now on who gets in. */
async function link(tx: Transaction, audit: Audit, userId: string, account: Account): Promise<User> {
  await tx.account.deleteMany({ where: { userId } });
  await tx.invitation.deleteMany({ where: { userId } });
  await tx.session.deleteMany({ where: { userId } });
  audit("user.linkSso", `user:${userId}`, { issuer: account.providerId, subject: account.accountId });
  return tx.user.update({ where: { id: userId }, data: { accounts: { create: account } } });
}

/**
 * Finds or creates the user, with the role that their groups give now.
 * @param linkTo The user who was signed in when they asked to switch to single sign-on.
 */
export function userFor({ issuer, subject, name, email, role }: Identity, linkTo?: string): Promise<User | SsoFailure> {
  const account = { providerId: issuer, accountId: subject };
  return audited(SYSTEM, async (tx, audit) => {
    const known = await tx.user.findFirst({ where: { accounts: { some: account } } });
    const namesake = await tx.user.findUnique({ where: { email } });
    if (known && linkTo && known.id !== linkTo) return "linkedElsewhere";
    if (known?.disabled) return "disabled";
    if (!role) {
      if (!known) return "noGroup";
      await shutOut(tx, known.id);
      audit("user.loseAccess", `user:${known.id}`, { reason: "In no group that has a role" });
      return "noGroup";
    }

    const user = known ?? (linkTo ? await link(tx, audit, linkTo, account) : undefined);
    if (user) {
      if (user.role !== role) await noteNewRole(tx, audit, user.id, user.role, role);
      await tx.account.updateMany({ where: account, data: { updatedAt: new Date() } });
      return tx.user.update({ where: { id: user.id }, data: { name, role, email: namesake ? user.email : email } });
    }
    if (namesake) return "emailTaken";
    const created = await tx.user.create({ data: { name, email, role, accounts: { create: account } } });
    await tx.invitation.deleteMany({ where: { isSetup: true } });
    audit("user.create", `user:${created.id}`, { email, role, issuer, subject });
    return created;
  });
}
