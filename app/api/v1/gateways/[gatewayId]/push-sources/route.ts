import { route } from "@/lib/http/route";
import { pushSourcesOf } from "@/lib/ingest/push/push";
import { listPushSources } from "@/lib/ingest/schemas";

export const GET = route(listPushSources, async ({ params }) => ({
  pushSources: await pushSourcesOf(params.gatewayId),
}));
