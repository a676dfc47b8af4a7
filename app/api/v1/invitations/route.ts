import { invite } from "@/lib/access/invitations";
import { createInvitation } from "@/lib/access/schemas";
import { route } from "@/lib/http/route";

export const POST = route(createInvitation, ({ actor, body }) => invite(actor, body.role));
