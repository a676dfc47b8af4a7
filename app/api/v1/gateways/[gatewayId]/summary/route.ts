import { summariseWithEvidence } from "@/lib/evidence/groups";
import { route } from "@/lib/http/route";
import { getSummary } from "@/lib/traffic/schemas";

export const GET = route(getSummary, ({ params, query }) => summariseWithEvidence(params.gatewayId, query));
