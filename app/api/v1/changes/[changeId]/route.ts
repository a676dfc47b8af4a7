import { revise } from "@/lib/changes/propose";
import { editChange, getChange } from "@/lib/changes/schemas";
import { findChange, toChange } from "@/lib/changes/store";
import { route } from "@/lib/http/route";

export const GET = route(getChange, async ({ params }) => toChange(await findChange(params.changeId)));

export const PATCH = route(editChange, ({ actor, params, body }) => revise(actor, params.changeId, body));
