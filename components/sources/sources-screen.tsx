"use client";

import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { BlindSpots } from "@/components/traffic/blind-spots";
import { Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { getSources } from "@/lib/traffic/schemas";
import { AccessLogsCard } from "./access-logs-card";
import { FoundLogsCard } from "./found-logs-card";
import { LogSourcesCard } from "./log-sources-card";
import { PushCard } from "./push-card";
import { SignalsCard } from "./signals-card";
import { Uploader } from "./uploader";
import { UploadsCard } from "./uploads-card";

export function SourcesScreen(): ReactNode {
  const { params, query, gateway } = useView();
  return (
    <Page title="Sources" actions={<RangePicker />}>
      <Loaded query={useRead(getSources, { params, query })} height={200}>
        {(data) => (
          <>
            <SignalsCard {...data} />
            {data.sources.some(({ requests }) => requests > 0) && <BlindSpots coverage={data.coverage} />}
          </>
        )}
      </Loaded>
      <Uploader gateway={params.gatewayId} />
      <LogSourcesCard />
      {gateway.driver === "agentcore" && <FoundLogsCard />}
      <PushCard />
      <AccessLogsCard />
      <UploadsCard />
    </Page>
  );
}
