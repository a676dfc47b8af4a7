import { route } from "@/lib/http/route";
import { addLogSource, listLogSources } from "@/lib/ingest/schemas";
import { logSourcesOf, startPolling } from "@/lib/ingest/sources/log-sources";

export const GET = route(listLogSources, async ({ params }) => ({ logSources: await logSourcesOf(params.gatewayId) }));

export const POST = route(addLogSource, ({ actor, params, body }) => startPolling(actor, params.gatewayId, body));
