import { getEvidenceSettings, updateEvidenceSettings } from "@/lib/evidence/schemas";
import { configureEvidence, evidenceSettingsOf } from "@/lib/evidence/settings";
import { findGateway } from "@/lib/gateways/find";
import { route } from "@/lib/http/route";

export const GET = route(getEvidenceSettings, async ({ params }) =>
  evidenceSettingsOf((await findGateway(params.gatewayId)).key),
);

export const PATCH = route(updateEvidenceSettings, ({ actor, params, body }) =>
  configureEvidence(actor, params.gatewayId, body),
);
