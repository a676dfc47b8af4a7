import { allScenarios, createScenario } from "@/lib/evidence/scenarios";
import { addScenario, listScenarios } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listScenarios, async () => ({ scenarios: await allScenarios() }));

export const POST = route(addScenario, ({ actor, body }) => createScenario(actor, body));
