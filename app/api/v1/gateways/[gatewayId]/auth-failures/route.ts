import { route } from "@/lib/http/route";
import { authFailures } from "@/lib/traffic/reads/breakdown";
import { getAuthFailures } from "@/lib/traffic/schemas";

export const GET = route(getAuthFailures, ({ params, query }) => authFailures(params.gatewayId, query));
