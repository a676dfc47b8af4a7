import { route } from "@/lib/http/route";
import { OTLP, receiveOtlp } from "@/lib/ingest/push/otlp";
import { pushLogs } from "@/lib/ingest/schemas";

export const POST = route(pushLogs, (call) => receiveOtlp("logs", call.actor, call.request, call), OTLP);
