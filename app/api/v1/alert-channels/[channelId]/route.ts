import { removeChannel } from "@/lib/alerts/delivery/channels";
import { deleteChannel } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const DELETE = route(deleteChannel, ({ actor, params }) => removeChannel(actor, params.channelId));
