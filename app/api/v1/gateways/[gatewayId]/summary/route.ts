import { route } from "@/lib/http/route";
import { summarise } from "@/lib/traffic/reads/summary";
import { getSummary } from "@/lib/traffic/schemas";

export const GET = route(getSummary, ({ params, query }) => summarise(params.gatewayId, query));
