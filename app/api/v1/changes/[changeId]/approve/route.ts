import { approve } from "@/lib/changes/review";
import { approveChange } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(approveChange, ({ actor, params, body }) => approve(actor, params.changeId, body));
