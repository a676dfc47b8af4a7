import { matrixOf } from "@/lib/evidence/matrix";
import { getMatrix } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getMatrix, ({ params, query }) => matrixOf(params.gatewayId, query));
