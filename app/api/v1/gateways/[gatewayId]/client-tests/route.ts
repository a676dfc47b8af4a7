import { openTest } from "@/lib/evidence/client-test/client-tests";
import { openClientTest } from "@/lib/evidence/client-test/schemas";
import { route } from "@/lib/http/route";

export const POST = route(openClientTest, ({ actor, params, body }) => openTest(actor, params.gatewayId, body));
