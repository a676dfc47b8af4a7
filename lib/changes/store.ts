import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { findGateway } from "@/lib/gateways/find";
import type { Gateway, Prisma, Change as Row } from "@/lib/generated/prisma/client";
import { type Change, type ChangeState, changeSchema } from "./schemas";

export type ChangeRow = Row & { gateway: Gateway };

export const WITH_GATEWAY = { include: { gateway: true } } as const;

export function toChange({ gateway, applyAt, appliedAt, createdAt, ...row }: ChangeRow): Change {
  const times = {
    applyAt: applyAt?.toISOString() ?? null,
    appliedAt: appliedAt?.toISOString() ?? null,
    createdAt: createdAt.toISOString(),
  };
  return changeSchema.parse({ ...row, ...times, gateway: gateway.id });
}

export async function findChange(id: number, tx: Transaction = prisma()): Promise<ChangeRow> {
  const row = await tx.change.findUnique({ where: { id }, ...WITH_GATEWAY });
  if (!row) throw new Refusal("notFound", `There is no change ${id}.`);
  return row;
}

export async function changesOf(gatewayId: string): Promise<Change[]> {
  const { key } = await findGateway(gatewayId);
  return (
    await prisma().change.findMany({ where: { gatewayKey: key }, orderBy: { id: "desc" }, take: 100, ...WITH_GATEWAY })
  ).map(toChange);
}

export interface Move {
  /** The audit entry, without the `change.` in front. */
  action: string;
  detail?: object;
  data: Prisma.ChangeUpdateInput;
}

/** Moves a change on inside an audited write. */
export function move(tx: Transaction, audit: Audit, id: number, { action, detail, data }: Move): Promise<ChangeRow> {
  audit(`change.${action}`, `change:${id}`, detail);
  return tx.change.update({ where: { id }, data, ...WITH_GATEWAY });
}

/** Moves a change on, provided that it is still in one of these states when the write takes place. */
export function transition(
  actor: Actor,
  id: number,
  from: ChangeState[],
  decide: (row: ChangeRow, tx: Transaction, audit: Audit) => Move | Promise<Move>,
): Promise<ChangeRow> {
  return audited(actor, async (tx, audit) => {
    const row = await findChange(id, tx);
    if (!from.includes(row.state))
      throw new Refusal("conflict", `Change ${id} is ${row.state}. This needs it to be ${from.join(" or ")}.`);
    return move(tx, audit, id, await decide(row, tx, audit));
  });
}
