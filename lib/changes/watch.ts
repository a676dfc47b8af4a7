import { SYSTEM } from "@/lib/audit/chain";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { pool } from "@/lib/base/sql";
import { DAY, floorTo, MINUTE, type Range, SECOND } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import { blockedIn } from "@/lib/traffic/connections/findings.sql";
import { readCells } from "@/lib/traffic/rollups/read";
import { bringUpToDate } from "@/lib/traffic/up-to-date";
import { type Aftermath, healthOf } from "./health";
import { createChange } from "./propose";
import { type Watch, watchSchema } from "./schemas";
import { type ChangeRow, type LightRow, type Move, toChange, transition } from "./store";
import { WINDOW } from "./verdict/observations";

const NO_REQUESTS = { requests: 0, refused: 0 };

const ending = (watch: Watch): Move => ({ action: "endWatch", detail: watch, data: { state: "done", watch } });

/** Once the list has changed again, traffic says nothing more about this change. */
export function cutShort({ watch }: LightRow): Move {
  const soFar = watchSchema.nullable().parse(watch) ?? { blocked: [], before: NO_REQUESTS, after: NO_REQUESTS };
  return ending({ ...soFar, result: "inconclusive", text: "The list changed again before the watch was over." });
}

async function aftermathOf(row: ChangeRow, appliedAt: number, length: number): Promise<Aftermath> {
  const { gatewayKey } = row;
  await bringUpToDate(gatewayKey);
  // Later records may still be on their way, and with them the retry that makes a refusal harmless.
  const completeUntil = Date.now() - settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const usageIn = async (range: Range): Promise<Aftermath["earlier"]> =>
    (await readCells(gatewayKey, ["usage"], range)).usage;
  const stretch = async (range: Range): Promise<Aftermath["after"]> => ({
    usage: await usageIn(range),
    blocked: await blockedIn(pool(), gatewayKey, range),
  });

  const after = await stretch({ from: appliedAt, to: Math.min(appliedAt + length, completeUntil) });
  const waived = toChange(row).waivers.flatMap(({ key }) => /^(?:client|declared):(\d+)$/.exec(key)?.[1] ?? []);
  return {
    earlier: await usageIn({ from: floorTo(appliedAt - WINDOW, DAY), to: appliedAt }),
    before: await stretch({ from: appliedAt - length, to: appliedAt }),
    after,
    waivedClientIds: new Set(waived.map(Number)),
    clients: await clientsById(after.blocked.map(({ clientId }) => clientId)),
    // A little longer, for the last blocked connections to be judged.
    isOver: completeUntil > appliedAt + length + 2 * SECOND,
  };
}

/** Compares traffic since a change with the time before. A failure ends the watch at once, and undoes the change if approved so. */
export async function keepWatch(row: ChangeRow): Promise<void> {
  const { criteria, before, id } = toChange(row);
  const watch = healthOf(
    await aftermathOf(row, row.appliedAt?.getTime() ?? 0, criteria.watchMinutes * MINUTE),
    criteria,
  );
  if (watch.result === null) {
    await prisma().change.updateMany({ where: { id, state: "watching" }, data: { watch } });
    return;
  }
  await transition(SYSTEM, id, ["watching"], async (_, tx, audit) => {
    if (watch.result !== "failed" || !criteria.autoRollback) return ending(watch);
    if (before.length === 0)
      return ending({
        ...watch,
        text: `${watch.text} It cannot be undone, since AWS did not name the list before it.`,
      });
    const reason = `The watch of change ${id} failed. ${watch.text}`;
    const undo = {
      supportedVersions: before,
      reason,
      ticket: row.ticket,
      waivers: [],
      criteria: { ...criteria, autoRollback: false },
    };
    const { id: undoId } = await createChange(tx, audit, SYSTEM, row.gateway, undo, true);
    return ending({ ...watch, text: `${watch.text} Change ${undoId} rolls it back.` });
  });
}
