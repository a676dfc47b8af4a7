import pMap from "p-map";
import type { Reply } from "@/lib/base/contract";
import { allGateways, type GatewayRef } from "@/lib/gateways/find";
import type { getRetirement } from "./schemas";
import { groundsFor } from "./verdict/grounds";
import { servedNow } from "./verdict/judge";
import { verdictOf } from "./verdict/verdict";

type Retirement = Reply<typeof getRetirement>;

const GATEWAYS_AT_ONCE = 3;

async function verdictWithout(
  version: string,
  gateway: GatewayRef,
): Promise<Retirement["gateways"][number] | undefined> {
  const grounds = await groundsFor(gateway);
  const served = servedNow(grounds);
  const remaining = served.filter((other) => other !== version);
  return served.includes(version) ? { id: gateway.id, ...verdictOf(grounds, remaining) } : undefined;
}

export async function retirementOf(version: string): Promise<Retirement> {
  // A few at a time, so that the database reads one while another is judged.
  const verdicts = await pMap(await allGateways(), (gateway) => verdictWithout(version, gateway), {
    concurrency: GATEWAYS_AT_ONCE,
  });
  return { gateways: verdicts.filter((verdict) => verdict !== undefined) };
}
