import { offerNewPassword } from "@/lib/access/invitations";
import { createPasswordLink } from "@/lib/access/schemas";
import { route } from "@/lib/http/route";

export const POST = route(createPasswordLink, ({ actor, params }) => offerNewPassword(actor, params.userId));
