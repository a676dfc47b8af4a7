import { declarationsOn, declare } from "@/lib/clients/declarations";
import { declareClients, listDeclarations } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listDeclarations, async () => ({ declarations: await declarationsOn() }));

export const POST = route(declareClients, ({ actor, body }) => declare(actor, body));
