import { route } from "@/lib/http/route";
import { sources } from "@/lib/traffic/reads/sources";
import { getSources } from "@/lib/traffic/schemas";

export const GET = route(getSources, ({ params, query }) => sources(params.gatewayId, query));
