import { bundleOfGateway } from "@/lib/exports/bundle";
import { exportGateway } from "@/lib/exports/schemas";
import { route } from "@/lib/http/route";

export const GET = route(exportGateway, ({ actor, params, query }) => bundleOfGateway(actor, params.gatewayId, query));
