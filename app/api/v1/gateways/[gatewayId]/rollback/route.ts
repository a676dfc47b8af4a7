import { goBack } from "@/lib/changes/history";
import { rollBack } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(rollBack, ({ actor, params, body }) => goBack(actor, params.gatewayId, body));
