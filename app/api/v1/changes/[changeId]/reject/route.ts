import { reject } from "@/lib/changes/review";
import { rejectChange } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(rejectChange, ({ actor, params, body }) => reject(actor, params.changeId, body.comment));
