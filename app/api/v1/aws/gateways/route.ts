import { listAwsGateways } from "@/lib/gateways/aws/control-plane";
import { discoverGateways } from "@/lib/gateways/schemas";
import { route } from "@/lib/http/route";

export const GET = route(discoverGateways, async ({ query }) => ({ gateways: await listAwsGateways(query) }));
