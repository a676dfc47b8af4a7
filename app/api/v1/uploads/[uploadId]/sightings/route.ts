import { DONE } from "@/lib/base/contract";
import { route } from "@/lib/http/route";
import { sendSightings } from "@/lib/ingest/schemas";
import { addColumns } from "@/lib/ingest/uploads";

export const POST = route(sendSightings, async ({ actor, params, body }) => {
  await addColumns(actor, params.uploadId, body.gateway, body.columns);
  return DONE;
});
