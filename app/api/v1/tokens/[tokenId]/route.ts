import { revokeToken } from "@/lib/access/schemas";
import { withdrawToken } from "@/lib/access/tokens";
import { route } from "@/lib/http/route";

export const DELETE = route(revokeToken, ({ actor, params }) => withdrawToken(actor, params.tokenId));
