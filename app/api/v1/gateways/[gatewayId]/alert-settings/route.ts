import { getAlertSettings, updateAlertSettings } from "@/lib/alerts/schemas";
import { configureAlerts, settingsOf } from "@/lib/alerts/settings";
import { findGateway } from "@/lib/gateways/find";
import { route } from "@/lib/http/route";

export const GET = route(getAlertSettings, async ({ params }) => settingsOf((await findGateway(params.gatewayId)).key));

export const PATCH = route(updateAlertSettings, ({ actor, params, body }) =>
  configureAlerts(actor, params.gatewayId, body),
);
