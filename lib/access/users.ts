import { type Actor, audited } from "@/lib/audit/chain";
import type { Reply, Role } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import type { listUsers, updateUser } from "./schemas";

const select = { id: true, name: true, email: true, role: true } as const;

export async function allUsers(): Promise<Reply<typeof listUsers>> {
  return { users: await prisma().user.findMany({ select, orderBy: { createdAt: "asc" } }) };
}

export function setRole(actor: Actor, id: string, role: Role): Promise<Reply<typeof updateUser>> {
  return audited(actor, async (tx, audit) => {
    const before = await tx.user.findUnique({ where: { id } });
    if (!before) throw new Refusal("notFound", "There is no such user.");
    const user = await tx.user.update({ where: { id }, data: { role }, select });
    if (before.role === "admin" && (await tx.user.count({ where: { role: "admin" } })) === 0) {
      throw new Refusal("conflict", "This is the only admin. Make someone else an admin first.");
    }
    audit("user.setRole", `user:${id}`, { before: before.role, after: role });
    return user;
  });
}
