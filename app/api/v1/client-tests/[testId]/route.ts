import { readClientTest } from "@/lib/evidence/client-test/client-tests";
import { getClientTest } from "@/lib/evidence/client-test/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getClientTest, ({ actor, params }) => readClientTest(actor, params.testId));
