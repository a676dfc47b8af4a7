import { route } from "@/lib/http/route";
import { series } from "@/lib/traffic/reads/series";
import { getSeries } from "@/lib/traffic/schemas";

export const GET = route(getSeries, ({ params, query }) => series(params.gatewayId, query));
