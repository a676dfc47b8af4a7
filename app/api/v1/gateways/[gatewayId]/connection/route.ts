import { connect } from "@/lib/gateways/connect";
import { connectGateway } from "@/lib/gateways/schemas";
import { route } from "@/lib/http/route";
import { settledGateway } from "@/lib/traffic/reads/gateways";

export const POST = route(connectGateway, ({ actor, params, body }) =>
  connect(actor, params.gatewayId, body).then(() => settledGateway(params.gatewayId)),
);
