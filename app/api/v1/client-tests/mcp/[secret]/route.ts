import { answerClient } from "@/lib/evidence/client-test/endpoint";
import { callClientTest } from "@/lib/evidence/client-test/schemas";
import { route } from "@/lib/http/route";

export const POST = route(callClientTest, ({ params, request, body }) => answerClient(params.secret, request, body));
