import { updateUser } from "@/lib/access/schemas";
import { setRole } from "@/lib/access/users";
import { route } from "@/lib/http/route";

export const PATCH = route(updateUser, ({ actor, params, body }) => setRole(actor, params.userId, body.role));
