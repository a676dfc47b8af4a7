import { route } from "@/lib/http/route";
import { finishUpload } from "@/lib/ingest/schemas";
import { finish } from "@/lib/ingest/uploads";

export const POST = route(finishUpload, ({ actor, params, query, body }) =>
  finish(actor, params.uploadId, body, query),
);
