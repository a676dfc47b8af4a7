"use client";

import { useParams, useSearchParams } from "next/navigation";
import { useQueryStates } from "nuqs";
import { createContext, type ReactNode, use } from "react";
import { useRead } from "@/components/api/hooks";
import { Loaded } from "@/components/ui/states";
import { iso, MINUTE, type Range } from "@/lib/base/time";
import { currentRevision } from "@/lib/gateways/version-diff";
import { type GatewayStatus, getGateway } from "@/lib/traffic/schemas";
import { gatewayHref, type LinkParams } from "./href";
import { type Preset, RANGE_PARSERS, type RangeChoice, resolveRange } from "./range";

/** The gateway and the range that a screen is about. */
export interface View {
  gateway: GatewayStatus;
  /** Its version list, if that is on record. */
  served: string[] | undefined;
  range: Range;
  choice: RangeChoice;
  /** Null goes back to the latest data. */
  setRange(range: Range | Preset | null): void;
  /** The parts of an API call that say the same. */
  params: { gatewayId: string };
  query: { from: string; to: string };
  href(path: string, params?: LinkParams): string;
}

/** The browser's and the server's. */
const CLOCKS_MAY_DIFFER = 5 * MINUTE;

const ViewContext = createContext<View | undefined>(undefined);

export function useView(): View {
  const view = use(ViewContext);
  if (!view) throw new Error("useView needs a GatewayProvider");
  return view;
}

export function GatewayProvider({ initial, children }: { initial?: GatewayStatus; children: ReactNode }): ReactNode {
  const { gatewayId } = useParams<{ gatewayId: string }>();
  const search = useSearchParams();
  const [choice, setChoice] = useQueryStates(RANGE_PARSERS, { history: "push" });
  const status = useRead(getGateway, { params: { gatewayId } }, { initialData: initial });

  function viewOf(gateway: GatewayStatus): View {
    const range = resolveRange(choice, gateway, Date.now());
    return {
      gateway,
      served: currentRevision(gateway.revisions, Date.now() + CLOCKS_MAY_DIFFER)?.supportedVersions,
      range,
      choice,
      setRange: (chosen) =>
        setChoice(
          typeof chosen === "object" && chosen !== null
            ? { last: null, from: new Date(chosen.from), to: new Date(chosen.to) }
            : { last: chosen, from: null, to: null },
        ),
      params: { gatewayId },
      query: { from: iso(range.from), to: iso(range.to) },
      href: (path, params) => gatewayHref(gatewayId, path, search, params),
    };
  }
  return (
    <Loaded query={status} height={0}>
      {(gateway) => <ViewContext value={viewOf(gateway)}>{children}</ViewContext>}
    </Loaded>
  );
}
