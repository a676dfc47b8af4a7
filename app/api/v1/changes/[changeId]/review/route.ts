import { reviewOf } from "@/lib/changes/review";
import { getReview } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getReview, ({ params }) => reviewOf(params.changeId));
