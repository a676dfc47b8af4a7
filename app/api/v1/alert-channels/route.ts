import { addChannel, allChannels } from "@/lib/alerts/delivery/channels";
import { createChannel, listChannels } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const GET = route(listChannels, allChannels);

export const POST = route(createChannel, ({ actor, body }) => addChannel(actor, body));
