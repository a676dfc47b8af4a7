import { route } from "@/lib/http/route";
import { clientActivity } from "@/lib/traffic/reads/client-activity";
import { getClientActivity } from "@/lib/traffic/schemas";

export const GET = route(getClientActivity, ({ params, query }) =>
  clientActivity(params.gatewayId, { ...query, client: params.clientId }),
);
