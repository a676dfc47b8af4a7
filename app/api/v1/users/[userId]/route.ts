import { updateUser } from "@/lib/access/schemas";
import { changeUser } from "@/lib/access/users";
import { route } from "@/lib/http/route";

export const PATCH = route(updateUser, ({ actor, params, body }) => changeUser(actor, params.userId, body));
