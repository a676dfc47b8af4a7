import { alertsOf } from "@/lib/alerts/alerts";
import { listAlerts } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listAlerts, ({ params }) => alertsOf(params.gatewayId));
