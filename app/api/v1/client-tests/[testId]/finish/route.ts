import { finishTest } from "@/lib/evidence/client-test/client-tests";
import { finishClientTest } from "@/lib/evidence/client-test/schemas";
import { route } from "@/lib/http/route";

export const POST = route(finishClientTest, ({ actor, params, body }) => finishTest(actor, params.testId, body));
