import { route } from "@/lib/http/route";
import { FIREHOSE, receiveFirehose } from "@/lib/ingest/push/firehose";
import { pushFirehose } from "@/lib/ingest/schemas";

export const POST = route(pushFirehose, (call) => receiveFirehose(call.actor, call.request, call), FIREHOSE);
