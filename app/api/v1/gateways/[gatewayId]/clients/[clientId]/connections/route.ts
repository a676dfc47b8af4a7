import { route } from "@/lib/http/route";
import { connectionsOfClient } from "@/lib/traffic/reads/connections";
import { listConnections } from "@/lib/traffic/schemas";

export const GET = route(listConnections, ({ params, query }) =>
  connectionsOfClient(params.gatewayId, params.clientId, query),
);
