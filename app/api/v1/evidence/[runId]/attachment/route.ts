import { download } from "@/lib/base/download";
import { readAttachment } from "@/lib/evidence/runs";
import { getAttachment } from "@/lib/evidence/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getAttachment, async ({ params, query }) =>
  download(await readAttachment(params.runId, query.name), query.name),
);
