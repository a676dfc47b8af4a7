import { openApiDocument } from "@/lib/http/openapi";
import { route } from "@/lib/http/route";
import { getOpenApi } from "@/lib/http/schemas";

export const GET = route(getOpenApi, openApiDocument);
