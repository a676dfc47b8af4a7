import { invite, openInvitations } from "@/lib/access/invitations";
import { createInvitation, listInvitations } from "@/lib/access/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listInvitations, openInvitations);

export const POST = route(createInvitation, ({ actor, body }) => invite(actor, body.role));
