import { route } from "@/lib/http/route";
import { removeLogSource } from "@/lib/ingest/schemas";
import { stopPolling } from "@/lib/ingest/sources/log-sources";

export const DELETE = route(removeLogSource, ({ actor, params }) => stopPolling(actor, params.sourceId));
