import { listUsers } from "@/lib/access/schemas";
import { allUsers } from "@/lib/access/users";
import { route } from "@/lib/http/route";

export const GET = route(listUsers, allUsers);
