import { route } from "@/lib/http/route";
import { saveSourceSettings, sourceSettingsOf } from "@/lib/ingest/rules";
import { configureSources, getSourceSettings } from "@/lib/ingest/schemas";

export const GET = route(getSourceSettings, ({ params }) => sourceSettingsOf(params.gatewayId));
export const PATCH = route(configureSources, ({ actor, params, body }) =>
  saveSourceSettings(actor, params.gatewayId, body),
);
