import { hashPassword } from "better-auth/crypto";
import { type Actor, type Audit, audited, SYSTEM } from "@/lib/audit/chain";
import { DONE, type Parsed, type Reply, type Role } from "@/lib/base/contract";
import { randomSecret, sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { DAY } from "@/lib/base/time";
import type { Invitation } from "@/lib/generated/prisma/client";
import type { acceptInvitation, createInvitation, listInvitations, User } from "./schemas";
import { findUser, PASSWORD_PROVIDER } from "./users";

type Link = Reply<typeof createInvitation>;

async function makeLink(
  tx: Transaction,
  audit: Audit,
  actor: Actor,
  purpose: Pick<Invitation, "role" | "isSetup" | "userId">,
): Promise<Link> {
  const secret = randomSecret();
  const expiresAt = new Date(Date.now() + (purpose.userId ? DAY : 7 * DAY));
  const { id } = await tx.invitation.create({
    data: { ...purpose, hash: sha256(secret), expiresAt, madeById: actor.id, madeBy: actor.name },
  });
  audit("invitation.create", `invitation:${id}`, purpose);
  // A fragment reaches neither the server's nor a proxy's log.
  return { path: `${purpose.userId ? "/new-password" : "/join"}#${secret}`, expiresAt: expiresAt.toISOString() };
}

export const invite = (actor: Actor, role: Role, isSetup: boolean = false): Promise<Link> =>
  audited(actor, (tx, audit) => makeLink(tx, audit, actor, { role, isSetup, userId: null }));

/** The path of a link that creates the first admin, while there is no user. */
export async function inviteFirstAdmin(): Promise<string | undefined> {
  return (await prisma().user.count()) === 0 ? (await invite(SYSTEM, "admin", true)).path : undefined;
}

export function offerNewPassword(actor: Actor, userId: string): Promise<Link> {
  return audited(actor, async (tx, audit) => {
    const { role, issuer, disabled } = await findUser(userId, tx);
    if (issuer) throw new Refusal("conflict", "This user signs in at the identity provider, and has no password here.");
    if (disabled) throw new Refusal("conflict", "This user is disabled.");
    await tx.invitation.deleteMany({ where: { userId } });
    return makeLink(tx, audit, actor, { role, isSetup: false, userId });
  });
}

export async function openInvitations(): Promise<Reply<typeof listInvitations>> {
  const open = await prisma().invitation.findMany({
    where: { userId: null, expiresAt: { gt: new Date() } },
    orderBy: { expiresAt: "desc" },
  });
  return {
    invitations: open.map(({ id, role, madeBy, expiresAt }) => ({
      id,
      role,
      madeBy,
      expiresAt: expiresAt.toISOString(),
    })),
  };
}

export function withdrawInvitation(actor: Actor, id: string): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    const { count } = await tx.invitation.deleteMany({ where: { id } });
    if (count === 0) throw new Refusal("notFound", "There is no such invitation. It may have been used.");
    audit("invitation.revoke", `invitation:${id}`);
    return DONE;
  });
}

/** Uses a link: creates its user, or sets the password of the one that it names. */
export async function join({ secret, password, name, email }: Parsed<typeof acceptInvitation>["body"]): Promise<User> {
  const open = { hash: sha256(secret), expiresAt: { gt: new Date() } };
  const spent = new Refusal("forbidden", "This link has been used or has expired. Ask an admin for a new one.");
  // Checked twice so that strangers cannot make the server hash passwords.
  const invitation = await prisma().invitation.findUnique({ where: open });
  if (!invitation) throw spent;
  const known = invitation.userId ? await findUser(invitation.userId) : undefined;
  if (known && known.email !== email) throw new Refusal("invalid", "This link is for another email address.");
  const person = known ?? (name ? { id: crypto.randomUUID(), name } : undefined);
  if (!person) throw new Refusal("invalid", "name: a new user needs one");
  const { id } = person;
  const account = { accountId: id, providerId: PASSWORD_PROVIDER, password: await hashPassword(password) };

  return audited(person, async (tx, audit) => {
    if ((await tx.invitation.deleteMany({ where: open })).count === 0) throw spent;
    if (known) {
      await tx.account.updateMany({ where: { userId: id, providerId: PASSWORD_PROVIDER }, data: account });
      await tx.session.deleteMany({ where: { userId: id } });
      audit("user.setPassword", `user:${id}`, { invitation: invitation.id, invitedBy: invitation.madeBy });
      return known;
    }
    if (await tx.user.findUnique({ where: { email } })) {
      throw new Refusal("conflict", "A user with this email address exists already.");
    }
    const { role } = invitation;
    await tx.invitation.deleteMany({ where: { isSetup: true } });
    await tx.user.create({ data: { id, name: person.name, email, role, accounts: { create: account } } });
    audit("user.create", `user:${id}`, { email, role, invitation: invitation.id, invitedBy: invitation.madeBy });
    return findUser(id, tx);
  });
}
