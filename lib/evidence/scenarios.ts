import { type Actor, audited } from "@/lib/audit/chain";
import { DONE, type Parsed } from "@/lib/base/contract";
import { Refusal } from "@/lib/base/errors";
import { prisma } from "@/lib/base/prisma";
import { BUILT_IN, type Scenario } from "./catalogue";
import type { addScenario } from "./schemas";

export async function allScenarios(): Promise<Scenario[]> {
  const own = await prisma().scenario.findMany({ orderBy: { id: "asc" } });
  return [...BUILT_IN, ...own.map((scenario) => ({ ...scenario, group: "Your own" }))];
}

export async function requireScenarios(ids: string[]): Promise<void> {
  const known = new Set((await allScenarios()).map(({ id }) => id));
  const stranger = ids.find((id) => !known.has(id));
  if (stranger !== undefined)
    throw new Refusal("invalid", `There is no scenario ${stranger}. Add it to the catalogue first.`);
}

/** Results refer to a scenario's meaning, so it is never changed or removed. */
export function createScenario(actor: Actor, scenario: Parsed<typeof addScenario>["body"]): Promise<typeof DONE> {
  const { id } = scenario;
  return audited(actor, async (tx, audit) => {
    if (BUILT_IN.some((each) => each.id === id) || (await tx.scenario.findUnique({ where: { id } })))
      throw new Refusal("conflict", `There is a scenario ${id} already.`);
    await tx.scenario.create({ data: scenario });
    audit("scenario.add", `scenario:${id}`, scenario);
    return DONE;
  });
}
