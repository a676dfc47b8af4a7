import { retirementOf } from "@/lib/changes/retirement";
import { getRetirement } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getRetirement, ({ query }) => retirementOf(query.version));
