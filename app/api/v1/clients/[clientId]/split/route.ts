import { split } from "@/lib/clients/edit";
import { splitClient } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";
import { settledClient } from "@/lib/traffic/reads/settled-client";

export const POST = route(splitClient, ({ actor, params, body }) =>
  split(actor, params.clientId, body).then(() => settledClient(params.clientId)),
);
