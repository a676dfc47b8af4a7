import type { Api } from "@/lib/base/api-client";
import { Refusal } from "@/lib/base/errors";
import { type GatewayStatus, listGateways } from "@/lib/traffic/schemas";

/** The named gateway, or the only one. */
export async function chooseGateway(api: Api, id: string | undefined): Promise<GatewayStatus> {
  const { gateways } = await api(listGateways, {});
  const chosen =
    id === undefined && gateways.length === 1 ? gateways[0] : gateways.find((gateway) => gateway.id === id);
  if (chosen) return chosen;
  if (gateways.length === 0) throw new Refusal("notFound", "There is no gateway yet. Run erawatch ingest first.");
  throw new Refusal(
    "invalid",
    `${id ? `There is no gateway ${id}.` : "There are several gateways."} Name one of: ${gateways.map((gateway) => gateway.id).join(", ")}`,
  );
}
