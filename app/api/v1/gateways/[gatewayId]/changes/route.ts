import { propose } from "@/lib/changes/propose";
import { listChanges, proposeChange } from "@/lib/changes/schemas";
import { changesOf } from "@/lib/changes/store";
import { route } from "@/lib/http/route";

export const GET = route(listChanges, async ({ params }) => ({ changes: await changesOf(params.gatewayId) }));

export const POST = route(proposeChange, ({ actor, params, body }) => propose(actor, params.gatewayId, body));
