import { probeFromServer, probeTargetOf } from "@/lib/evidence/probe/from-server";
import { getProbeTarget, probeGateway } from "@/lib/evidence/probe/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getProbeTarget, ({ params }) => probeTargetOf(params.gatewayId));

export const POST = route(probeGateway, ({ actor, params, body }) => probeFromServer(actor, params.gatewayId, body));
