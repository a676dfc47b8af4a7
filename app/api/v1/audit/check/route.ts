import { checkChain } from "@/lib/audit/chain";
import { checkAudit } from "@/lib/audit/schemas";
import { route } from "@/lib/http/route";

export const GET = route(checkAudit, checkChain);
