import { guideFor } from "@/lib/changes/guide";
import { getGuide } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getGuide, ({ params }) => guideFor(params.gatewayId));
