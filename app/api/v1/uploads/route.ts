import { route } from "@/lib/http/route";
import { listUploads, startUpload } from "@/lib/ingest/schemas";
import { latestUploads, start } from "@/lib/ingest/uploads";

export const GET = route(listUploads, latestUploads);

export const POST = route(startUpload, ({ actor, body }) => start(actor, body.name));
