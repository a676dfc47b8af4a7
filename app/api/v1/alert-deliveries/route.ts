import { latestDeliveries } from "@/lib/alerts/delivery/deliver";
import { listAlertDeliveries } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listAlertDeliveries, latestDeliveries);
