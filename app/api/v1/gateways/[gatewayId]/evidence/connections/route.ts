import { keep } from "@/lib/evidence/keep";
import { keepConnection } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const POST = route(keepConnection, ({ actor, params, body }) => keep(actor, params.gatewayId, body));
