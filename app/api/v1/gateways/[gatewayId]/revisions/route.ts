import { historyOf } from "@/lib/changes/history";
import { listRevisions } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listRevisions, async ({ params }) => ({ revisions: await historyOf(params.gatewayId) }));
