import { route } from "@/lib/http/route";
import { trial } from "@/lib/ingest/rules";
import { tryMapping } from "@/lib/ingest/schemas";

export const POST = route(tryMapping, ({ params, body }) => trial(params.gatewayId, body));
