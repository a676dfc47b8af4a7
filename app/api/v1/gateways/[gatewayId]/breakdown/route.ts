import { route } from "@/lib/http/route";
import { breakdown } from "@/lib/traffic/reads/breakdown";
import { getBreakdown } from "@/lib/traffic/schemas";

export const GET = route(getBreakdown, ({ params, query }) => breakdown(params.gatewayId, query));
