import { route } from "@/lib/http/route";
import { findRequests } from "@/lib/traffic/reads/requests";
import { listRequests } from "@/lib/traffic/schemas";

export const GET = route(listRequests, ({ params, query }) => findRequests(params.gatewayId, query));
