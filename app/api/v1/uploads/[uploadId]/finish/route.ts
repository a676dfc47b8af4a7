import { DONE } from "@/lib/base/contract";
import { route } from "@/lib/http/route";
import { finishUpload } from "@/lib/ingest/schemas";
import { finish } from "@/lib/ingest/uploads";

export const POST = route(finishUpload, async ({ actor, params, query, body }) => {
  await finish(actor, params.uploadId, body, query);
  return DONE;
});
