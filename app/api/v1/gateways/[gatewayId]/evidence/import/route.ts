import { importFiles } from "@/lib/evidence/importers/import";
import { importResults } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const POST = route(importResults, ({ actor, params, body }) => importFiles(actor, params.gatewayId, body));
