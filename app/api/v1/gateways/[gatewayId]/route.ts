import { configure } from "@/lib/gateways/connect";
import { findGateway } from "@/lib/gateways/find";
import { configureGateway } from "@/lib/gateways/schemas";
import { route } from "@/lib/http/route";
import { settledGateway, statusOf } from "@/lib/traffic/reads/gateways";
import { getGateway } from "@/lib/traffic/schemas";

export const GET = route(getGateway, async ({ params }) => statusOf(await findGateway(params.gatewayId)));

export const PATCH = route(configureGateway, ({ actor, params, body }) =>
  configure(actor, params.gatewayId, body).then(() => settledGateway(params.gatewayId)),
);
