import { useParams, usePathname, useSearchParams } from "next/navigation";
import { useRead } from "@/components/api/hooks";
import { gatewayHref, type LinkParams } from "@/components/gateways/href";
import { listGateways } from "@/lib/traffic/schemas";

interface Whereabouts {
  gatewayIds: string[];
  /** The one in the address, else the first. */
  gatewayId: string | undefined;
  /** Undefined outside a gateway's screens. */
  section: string | undefined;
  hrefOf(gatewayId: string, path?: string, params?: LinkParams): string;
}

export function useWhereabouts(): Whereabouts {
  const { gatewayId: inPath } = useParams<{ gatewayId?: string }>();
  const [, , , section] = usePathname().split("/");
  const search = useSearchParams();
  const gatewayIds = useRead(listGateways, {}).data?.gateways.map(({ id }) => id) ?? [];
  return {
    gatewayIds,
    gatewayId: inPath ?? gatewayIds[0],
    section: inPath && (section ? `/${section}` : ""),
    hrefOf: (gatewayId, path, params) => gatewayHref(gatewayId, path, search, params),
  };
}
