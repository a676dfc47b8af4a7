import { createToken, listTokens } from "@/lib/access/schemas";
import { issueToken, tokensOf } from "@/lib/access/tokens";
import { route } from "@/lib/http/route";

export const GET = route(listTokens, ({ actor }) => tokensOf(actor));

export const POST = route(createToken, ({ actor, body }) => issueToken(actor, body));
