import { SYSTEM } from "@/lib/audit/chain";
import { Refusal } from "@/lib/base/errors";
import { plural } from "@/lib/base/format";
import { prisma } from "@/lib/base/prisma";
import { MINUTE, SECOND } from "@/lib/base/time";
import { AwsFailure, REQUEST_TIMEOUT } from "@/lib/gateways/aws/access";
import { otherDifferences, type RawGateway, updateBodyFor } from "@/lib/gateways/aws/configuration";
import { type LiveGateway, readGateway, writeGateway } from "@/lib/gateways/aws/control-plane";
import { recordLiveList } from "@/lib/gateways/revisions";
import { isWrittenByErawatch } from "@/lib/gateways/schemas";
import { isSameList } from "@/lib/gateways/version-diff";
import { Prisma } from "@/lib/generated/prisma/client";
import { check } from "./check";
import { recordDrift } from "./drift";
import { worsenings } from "./gate";
import { BACK_TO_REVIEW } from "./propose";
import { requireWritable } from "./review";
import { type ChangeRow, type Move, toChange, transition } from "./store";

const MAX_ATTEMPTS = 6;
/** A request whose reply was never seen may still be on its way for this long. */
const IN_FLIGHT = REQUEST_TIMEOUT + 10 * SECOND;
const UPDATE_MAY_TAKE = 15 * MINUTE;

/** Refused if someone has cancelled or edited the change in the meantime. */
function moveOn(row: ChangeRow, move: Move): Promise<ChangeRow> {
  return transition(SYSTEM, row.id, [row.state], (current) => {
    if (current.edition !== row.edition || current.applyAt?.getTime() !== row.applyAt?.getTime()) {
      throw new Refusal("conflict", `Change ${row.id} was edited or rescheduled.`);
    }
    if (move.data.state === "applying") requireWritable(current);
    return move;
  });
}

async function fail(row: ChangeRow, why: string): Promise<void> {
  const note = row.isUndo
    ? `The rollback failed, and clients that it was meant to help are still affected. ${why}`
    : why;
  await moveOn(row, {
    action: row.isUndo ? "failRollback" : "fail",
    detail: { note },
    data: { state: "failed", note },
  });
}

/** For when nothing was written. The next attempt starts from the top, verdict included. */
async function tryLater(row: ChangeRow, note: string): Promise<void> {
  if (row.attempts + 1 >= MAX_ATTEMPTS) return fail(row, `It was tried ${MAX_ATTEMPTS} times. ${note}`);
  const applyAt = new Date(Date.now() + 3 ** row.attempts * SECOND);
  const data = {
    state: "scheduled",
    applyAt,
    note,
    attempts: { increment: 1 },
    snapshot: Prisma.DbNull,
    sentAt: null,
  } as const;
  await moveOn(row, { action: "postpone", detail: { note }, data });
}

async function passesGate(row: ChangeRow): Promise<boolean> {
  if (row.isUndo) return true;
  const verdict = await check(row.gatewayKey, row.after);
  const worse = worsenings(toChange(row), verdict, Date.now());
  if (worse.length === 0) return true;
  const more = worse.length > 1 ? ` And ${plural(worse.length - 1, "more reason")}.` : "";
  const note = `Stopped before applying, since the verdict is worse than the approved one. ${worse[0]}${more}`;
  await moveOn(row, { action: "stop", detail: { note, verdict }, data: { ...BACK_TO_REVIEW, note } });
  return false;
}

async function send(row: ChangeRow): Promise<void> {
  const { gateway } = row;
  if (!gateway.writesAllowed) return fail(row, "Writes to this gateway are no longer allowed. Nothing was sent.");
  const live = await readGateway(gateway);
  if (live.status === "UPDATING") return tryLater(row, "The gateway is busy with another update.");
  // That makes this change stale.
  if (!isSameList(live.supportedVersions, row.before)) return recordDrift(gateway, live);

  const body = updateBodyFor(live.raw, row.after);
  const intent = {
    state: "applying",
    snapshot: live.raw as Prisma.InputJsonObject,
    sentAt: new Date(),
    note: null,
  } as const;
  const applying = await moveOn(row, { action: "send", detail: { request: body }, data: intent });
  try {
    await writeGateway(gateway, body);
  } catch (error) {
    if (!(error instanceof AwsFailure)) throw error;
    // Without a definite answer, only reading can tell what happened.
    if (!error.isDefinite) return;
    return error.isPassing
      ? tryLater(applying, error.message)
      : fail(applying, `AWS refused the change. ${error.message}`);
  }
  await prisma().change.update({ where: { id: row.id }, data: { accepted: true } });
}

/** Takes a scheduled change that is due as far as AWS, or hands it to whoever manages the gateway. */
export async function start(row: ChangeRow): Promise<void> {
  if (!(await passesGate(row))) return;
  if (!isWrittenByErawatch(row.gateway)) {
    await moveOn(row, { action: "handOver", data: { state: "handedOver" } });
    return;
  }
  await send(row).catch((error: unknown) => {
    if (!(error instanceof AwsFailure)) throw error;
    return error.isPassing
      ? tryLater(row, error.message)
      : fail(row, `The gateway could not be read, so nothing was sent. ${error.message}`);
  });
}

async function confirm(row: ChangeRow, live: LiveGateway): Promise<void> {
  const alarm = otherDifferences(row.snapshot as RawGateway, live.raw);
  await transition(SYSTEM, row.id, ["applying"], async (_, tx, audit) => {
    const since = Math.min(Math.max(live.updatedAt, row.sentAt?.getTime() ?? 0), Date.now());
    await recordLiveList(tx, audit, SYSTEM, row.gateway, {
      since,
      supportedVersions: row.after,
      origin: "change",
      changeId: row.id,
    });
    if (alarm.length > 0) audit("change.alarm", `change:${row.id}`, { fields: alarm });
    return {
      action: "confirm",
      detail: { readBack: live.raw },
      data: { state: "watching", appliedAt: new Date(since), alarm, note: null },
    };
  });
}

/** Finds out by reading what became of a write. This is also all there is to recovering from a crash. */
export async function resolve(row: ChangeRow): Promise<void> {
  const waited = Date.now() - (row.sentAt?.getTime() ?? 0);
  const live = await readGateway(row.gateway).catch(async (error: unknown) => {
    if (!(error instanceof AwsFailure)) throw error;
    await prisma().change.update({
      where: { id: row.id },
      data: { note: `The result cannot be read back yet. ${error.message}` },
    });
    return undefined;
  });
  const isUntouched =
    live?.raw.updatedAt === (row.snapshot as RawGateway).updatedAt &&
    isSameList(live?.supportedVersions ?? [], row.before);

  if (!live || live.status === "UPDATING" || (isUntouched && row.accepted)) {
    if (waited > UPDATE_MAY_TAKE)
      await fail(
        row,
        "After 15 minutes the update was still not confirmed. Check the gateway: it may yet take effect.",
      );
  } else if (isUntouched) {
    if (waited > IN_FLIGHT) await tryLater(row, "The request did not reach AWS.");
  } else if (live.status !== "READY") {
    await fail(row, `The gateway is ${live.status}. ${live.statusReasons.join(" ")}`.trim());
  } else if (isSameList(live.supportedVersions, row.after)) {
    await confirm(row, live);
  } else {
    await fail(
      row,
      `After the update the gateway lists ${live.supportedVersions.join(", ") || "nothing"}, which is not the approved list.`,
    );
  }
}
