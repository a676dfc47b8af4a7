import { route } from "@/lib/http/route";
import { trace } from "@/lib/traffic/reads/requests";
import { getTrace } from "@/lib/traffic/schemas";

export const GET = route(getTrace, ({ params }) => trace(params.gatewayId, params.traceId));
