import { clientsMatching } from "@/lib/clients/read.sql";
import { searchClients } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";

export const GET = route(searchClients, async ({ query }) => ({ clients: await clientsMatching(query.search) }));
