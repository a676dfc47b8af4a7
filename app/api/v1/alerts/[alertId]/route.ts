import { respond } from "@/lib/alerts/alerts";
import { updateAlert } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const PATCH = route(updateAlert, ({ actor, params, body }) => respond(actor, params.alertId, body));
