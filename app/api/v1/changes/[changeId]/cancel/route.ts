import { cancel } from "@/lib/changes/propose";
import { cancelChange } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(cancelChange, ({ actor, params }) => cancel(actor, params.changeId));
