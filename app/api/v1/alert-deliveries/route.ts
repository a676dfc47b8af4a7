import { latestDeliveries } from "@/lib/alerts/delivery/deliver";
import { listDeliveries } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listDeliveries, latestDeliveries);
