import { withdrawInvitation } from "@/lib/access/invitations";
import { revokeInvitation } from "@/lib/access/schemas";
import { route } from "@/lib/http/route";

export const DELETE = route(revokeInvitation, ({ actor, params }) => withdrawInvitation(actor, params.invitationId));
