import pMap from "p-map";
import type { Reply } from "@/lib/base/contract";
import { allGateways, type GatewayRef } from "@/lib/gateways/find";
import type { getRetirement, Retiring } from "./schemas";
import { groundsFor } from "./verdict/grounds";
import { servedNow } from "./verdict/judge";
import { verdictOf } from "./verdict/verdict";

const GATEWAYS_AT_ONCE = 3;

async function verdictWithout(version: string, gateway: GatewayRef): Promise<Retiring | undefined> {
  const grounds = await groundsFor(gateway);
  const served = servedNow(grounds);
  const remaining = served.filter((other) => other !== version);
  if (!served.includes(version)) return undefined;
  const { verdict, safeFrom, breaks, moved, reasons } = verdictOf(grounds, remaining);
  const counts = { movedClients: moved.length, otherDoubts: reasons.length - breaks.length };
  return { id: gateway.id, verdict, safeFrom, breaks, ...counts };
}

export async function retirementOf(version: string): Promise<Reply<typeof getRetirement>> {
  // A few at a time, so that the database reads one while another is judged.
  const verdicts = await pMap(await allGateways(), (gateway) => verdictWithout(version, gateway), {
    concurrency: GATEWAYS_AT_ONCE,
  });
  return { gateways: verdicts.filter((verdict) => verdict !== undefined) };
}
