import { route } from "@/lib/http/route";
import { OTLP, receiveOtlp } from "@/lib/ingest/push/otlp";
import { pushTraces } from "@/lib/ingest/schemas";

export const POST = route(pushTraces, (call) => receiveOtlp("traces", call.actor, call.request, call), OTLP);
