import { route } from "@/lib/http/route";
import { deliveriesOf } from "@/lib/ingest/deliveries/discover";
import { listDeliveries } from "@/lib/ingest/schemas";

export const GET = route(listDeliveries, async ({ params }) => ({ deliveries: await deliveriesOf(params.gatewayId) }));
