import { merge } from "@/lib/clients/edit";
import { mergeClient } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";
import { settledClient } from "@/lib/traffic/reads/settled-client";

export const POST = route(mergeClient, ({ actor, params, body }) =>
  merge(actor, params.clientId, body.into).then(() => settledClient(body.into)),
);
