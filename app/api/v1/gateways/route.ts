import { allGateways } from "@/lib/gateways/find";
import { register } from "@/lib/gateways/register";
import { registerGateway } from "@/lib/gateways/schemas";
import { route } from "@/lib/http/route";
import { settledGateway, statusOf } from "@/lib/traffic/reads/gateways";
import { listGateways } from "@/lib/traffic/schemas";

export const GET = route(listGateways, async () => ({
  gateways: await Promise.all((await allGateways()).map(statusOf)),
}));

export const POST = route(registerGateway, ({ actor, body }) =>
  register(actor, body).then(() => settledGateway(body.id)),
);
