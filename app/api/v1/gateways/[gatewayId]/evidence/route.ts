import { cellOf } from "@/lib/evidence/matrix";
import { recordReported } from "@/lib/evidence/record";
import { getCell, recordRun } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getCell, ({ params, query }) => cellOf(params.gatewayId, query));

export const POST = route(recordRun, ({ actor, params, body }) => recordReported(actor, params.gatewayId, body));
