import { route } from "@/lib/http/route";
import { rulesFor } from "@/lib/ingest/rules";
import { listUploads, startUpload } from "@/lib/ingest/schemas";
import { latestUploads, start } from "@/lib/ingest/uploads";

export const GET = route(listUploads, latestUploads);
export const POST = route(startUpload, async ({ actor, body }) => ({
  rules: await rulesFor(actor, body.gateway),
  ...(await start(actor, body.name)),
}));
