import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { DAY, HOUR } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import type { LogSource } from "@/lib/generated/prisma/client";
import type { addLogSource, LogSourceStatus } from "../schemas";

function statusOf({
  id,
  kind,
  logGroup,
  s3Url,
  startsAt,
  cursor,
  firstRecordAt,
  failure,
  lastProblem,
}: LogSource): LogSourceStatus {
  const [done, left] = [cursor.getTime() - startsAt.getTime(), Date.now() - cursor.getTime()];
  return {
    id,
    kind: kind as LogSourceStatus["kind"],
    location: logGroup ?? s3Url ?? "",
    readUntil: cursor.toISOString(),
    progress: left < HOUR ? 1 : done / (done + left),
    hasRecords: firstRecordAt !== null,
    failure,
    lastProblem,
  };
}

export async function logSourcesOf(gatewayId: string): Promise<LogSourceStatus[]> {
  const { key } = await findGateway(gatewayId);
  return (await prisma().logSource.findMany({ where: { gatewayKey: key }, orderBy: { id: "asc" } })).map(statusOf);
}

export async function startPolling(
  actor: Actor,
  gatewayId: string,
  request: Parsed<typeof addLogSource>["body"],
): Promise<LogSourceStatus> {
  const { kind, logGroup, s3Url, backfillDays } = request;
  const { key: gatewayKey, driver } = await findGateway(gatewayId);
  if (driver !== "agentcore") throw new Refusal("conflict", "Connect the gateway to AWS before polling its logs.");
  const startsAt = new Date(Date.now() - backfillDays * DAY);
  return audited(actor, async (tx, audit) => {
    if (await tx.logSource.count({ where: { gatewayKey, logGroup, s3Url } }))
      throw new Refusal("conflict", `${logGroup ?? s3Url} is polled already.`);
    audit("logSource.add", `gateway:${gatewayId}`, request);
    return statusOf(
      await tx.logSource.create({
        data: { gatewayKey, kind, logGroup, s3Url, startsAt, cursor: startsAt, dueAt: startsAt },
      }),
    );
  });
}

export function stopPolling(actor: Actor, id: number): Promise<typeof DONE> {
  return audited(actor, async (tx, audit) => {
    const source = await tx.logSource.findUnique({ where: { id }, include: { gateway: true } });
    if (!source) throw new Refusal("notFound", "There is no such log source.");
    await tx.logSource.delete({ where: { id } });
    audit("logSource.remove", `gateway:${source.gateway.id}`, { location: statusOf(source).location });
    return DONE;
  });
}
