import { route } from "@/lib/http/route";
import { ingestFile } from "@/lib/ingest/schemas";
import { ingest } from "@/lib/ingest/uploads";

export const POST = route(ingestFile, ({ actor, body, query }) => ingest(actor, body, query));
