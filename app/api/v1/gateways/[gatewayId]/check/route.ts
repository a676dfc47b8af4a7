import { check } from "@/lib/changes/check";
import { checkList } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const POST = route(checkList, ({ params, body }) => check(params.gatewayId, body.supportedVersions, body));
