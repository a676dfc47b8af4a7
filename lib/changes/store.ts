import { type Actor, type Audit, audited } from "@/lib/audit/chain";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { findGateway } from "@/lib/gateways/find";
import type { Gateway, Prisma, Change as Row } from "@/lib/generated/prisma/client";
import { type Change, type ChangeState, changeSchema, type ListedChange, listedChange } from "./schemas";

export type ChangeRow = Row & { gateway: Gateway };

export const WITH_GATEWAY = { include: { gateway: true } } as const;

/** These may be megabytes, and most steps need neither. */
export const WITHOUT_BULK = { omit: { approval: true, snapshot: true } } as const;
export type LightRow = Omit<Row, "approval" | "snapshot">;

const inIso = ({ applyAt, appliedAt, createdAt }: LightRow): Pick<Change, "applyAt" | "appliedAt" | "createdAt"> => ({
  applyAt: applyAt?.toISOString() ?? null,
  appliedAt: appliedAt?.toISOString() ?? null,
  createdAt: createdAt.toISOString(),
});

export const toChange = (row: ChangeRow): Change =>
  changeSchema.parse({ ...row, ...inIso(row), gateway: row.gateway.id });

export async function findChange(id: number, tx: Transaction = prisma()): Promise<ChangeRow> {
  const row = await tx.change.findUnique({ where: { id }, ...WITH_GATEWAY });
  if (!row) throw new Refusal("notFound", `There is no change ${id}.`);
  return row;
}

export const latestChanges = (gatewayKey: number): Promise<LightRow[]> =>
  prisma().change.findMany({ where: { gatewayKey }, orderBy: { id: "desc" }, take: 100, ...WITHOUT_BULK });

export async function changesOf(gateway: string): Promise<ListedChange[]> {
  const { key: gatewayKey } = await findGateway(gateway);
  const [rows, overridden] = await Promise.all([
    latestChanges(gatewayKey),
    prisma().change.findMany({
      where: { gatewayKey, approval: { path: ["isOverride"], equals: true } },
      select: { id: true },
    }),
  ]);
  return rows.map((row) =>
    listedChange.parse({ ...row, ...inIso(row), gateway, isOverride: overridden.some(({ id }) => id === row.id) }),
  );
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
