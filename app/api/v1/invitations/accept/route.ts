import { join } from "@/lib/access/invitations";
import { acceptInvitation } from "@/lib/access/schemas";
import { route } from "@/lib/http/route";

export const POST = route(acceptInvitation, ({ body }) => join(body));
