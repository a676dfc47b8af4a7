import { findGateway } from "@/lib/gateways/find";
import { route } from "@/lib/http/route";
import { statusOf } from "@/lib/traffic/reads/gateways";
import { getGateway } from "@/lib/traffic/schemas";

export const GET = route(getGateway, async ({ params }) => statusOf(await findGateway(params.gatewayId)));
