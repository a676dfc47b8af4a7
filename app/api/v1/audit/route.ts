import { listEntries } from "@/lib/audit/read.sql";
import { listAudit } from "@/lib/audit/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listAudit, ({ query }) => listEntries(query));
