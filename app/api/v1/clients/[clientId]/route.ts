import { edit } from "@/lib/clients/edit";
import { readClient } from "@/lib/clients/read.sql";
import { getClient, updateClient } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";
import { settledClient } from "@/lib/traffic/reads/settled-client";

export const GET = route(getClient, ({ params }) => readClient(params.clientId));

export const PATCH = route(updateClient, ({ actor, params, body }) =>
  edit(actor, params.clientId, body).then(() => settledClient(params.clientId)),
);
