import { hashPassword } from "better-auth/crypto";
import { type Actor, audited, SYSTEM } from "@/lib/audit/chain";
import type { Parsed, Reply, Role } from "@/lib/base/contract";
import { randomSecret, sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { DAY } from "@/lib/base/time";
import type { acceptInvitation, createInvitation } from "./schemas";

const VALID_FOR = 7 * DAY;

export function invite(actor: Actor, role: Role, isSetup: boolean = false): Promise<Reply<typeof createInvitation>> {
  const secret = randomSecret();
  const expiresAt = new Date(Date.now() + VALID_FOR);
  return audited(actor, async (tx, audit) => {
    await tx.invitation.create({
      data: { hash: sha256(secret), role, isSetup, expiresAt, madeById: actor.id, madeBy: actor.name },
    });
    audit("invitation.create", "users", { role, isSetup });
    // A fragment reaches neither the server's nor a proxy's log.
    return { path: `/join#${secret}`, expiresAt: expiresAt.toISOString() };
  });
}

/** The path of a link that creates the first admin, while there is no user. */
export async function inviteFirstAdmin(): Promise<string | undefined> {
  return (await prisma().user.count()) === 0 ? (await invite(SYSTEM, "admin", true)).path : undefined;
}

export async function join({
  secret,
  password,
  ...person
}: Parsed<typeof acceptInvitation>["body"]): Promise<Reply<typeof acceptInvitation>> {
  const open = { hash: sha256(secret), expiresAt: { gt: new Date() } };
  const spent = new Refusal("forbidden", "This link has been used or has expired. Ask an admin for a new one.");
  // Checked twice so that strangers cannot make the server hash passwords.
  if (!(await prisma().invitation.findUnique({ where: open }))) throw spent;
  const id = crypto.randomUUID();
  const account = { accountId: id, providerId: "credential", password: await hashPassword(password) };

  return audited({ id, name: person.name }, async (tx, audit) => {
    const invitation = await tx.invitation.findUnique({ where: open });
    if (!invitation) throw spent;
    if (await tx.user.findUnique({ where: { email: person.email } })) {
      throw new Refusal("conflict", "A user with this email address exists already.");
    }
    const user = { id, ...person, role: invitation.role };
    await tx.invitation.deleteMany({ where: { OR: [{ hash: invitation.hash }, { isSetup: true }] } });
    await tx.user.create({ data: { ...user, accounts: { create: account } } });
    audit("user.create", `user:${id}`, { email: user.email, role: user.role });
    return user;
  });
}
