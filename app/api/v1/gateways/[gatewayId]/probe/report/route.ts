import { recordProbe } from "@/lib/evidence/probe/from-server";
import { reportProbe } from "@/lib/evidence/probe/schemas";
import { route } from "@/lib/http/route";

export const POST = route(reportProbe, ({ actor, params, body }) =>
  recordProbe(actor, params.gatewayId, body, "the command line"),
);
