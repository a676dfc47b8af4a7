import { sendTest } from "@/lib/alerts/delivery/deliver";
import { testChannel } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const POST = route(testChannel, ({ actor, params }) => sendTest(actor, params.channelId));
