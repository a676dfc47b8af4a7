import { health } from "@/lib/http/health";
import { route } from "@/lib/http/route";
import { getHealth } from "@/lib/http/schemas";

export const GET = route(getHealth, health);
