import { schedule } from "@/lib/changes/review";
import { applyChange } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(applyChange, ({ actor, params, body }) => schedule(actor, params.changeId, body.at));
