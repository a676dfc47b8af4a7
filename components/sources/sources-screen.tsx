"use client";

import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { BlindSpots } from "@/components/traffic/blind-spots";
import { Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { getSources } from "@/lib/traffic/schemas";
import { LogSourcesCard } from "./log-sources-card";
import { SignalsCard } from "./signals-card";
import { Uploader } from "./uploader";
import { UploadsCard } from "./uploads-card";

export function SourcesScreen(): ReactNode {
  const { params, query } = useView();
  return (
    <Page title="Sources" actions={<RangePicker />}>
      <Uploader gateway={params.gatewayId} />
      <LogSourcesCard />
      <Loaded query={useRead(getSources, { params, query })} height={340}>
        {(data) => (
          <>
            <SignalsCard {...data} />
            <BlindSpots coverage={data.coverage} />
          </>
        )}
      </Loaded>
      <UploadsCard />
    </Page>
  );
}
