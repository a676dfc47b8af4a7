import { checkChain } from "@/lib/audit/read.sql";
import { checkAudit } from "@/lib/audit/schemas";
import { route } from "@/lib/http/route";

export const GET = route(checkAudit, checkChain);
