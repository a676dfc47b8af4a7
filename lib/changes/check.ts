import type { Range } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import type { Verdict } from "./schemas";
import { groundsFor } from "./verdict/grounds";
import { verdictOf } from "./verdict/verdict";

export async function check(gateway: string | number, list: string[], window?: Partial<Range>): Promise<Verdict> {
  return verdictOf(await groundsFor(await findGateway(gateway), window), list);
}
