"use client";

import type { ReactNode } from "react";
import { Alarms } from "@/components/changes/alarms";
import { BlindSpots } from "@/components/traffic/blind-spots";
import { BreakdownCard } from "@/components/traffic/breakdown-card";
import { AdoptionCard, FaultRatesCard, FindingsCard } from "@/components/traffic/chart-cards";
import { useFilters } from "@/components/traffic/filters";
import { useSeries } from "@/components/traffic/series";
import { SummaryPage } from "@/components/traffic/summary-page";
import { headline } from "@/lib/traffic/headline";
import { AttentionCard } from "./attention-card";
import { NextStep } from "./next-step";
import { VersionsCard } from "./versions-card";

export function OverviewScreen(): ReactNode {
  useSeries(useFilters()[0]);
  return (
    <SummaryPage title="Overview">
      {(summary, filters) => {
        const [adoption, clients] = headline(summary);
        return (
          <>
            <Alarms />
            <p className="text-pretty py-1 font-medium text-xl tracking-tight">
              {adoption} <span className="text-muted max-lg:block">{clients}</span>
            </p>
            <NextStep />
            <AdoptionCard title="Adoption" filters={filters} measures={["workingCalls", "clients"]} />
            <div className="grid gap-4 xl:grid-cols-2">
              <VersionsCard summary={summary} filters={filters} />
              <AttentionCard summary={summary} />
              <FaultRatesCard filters={filters} summary={summary} canWait />
              <FindingsCard filters={filters} summary={summary} canWait />
            </div>
            <BlindSpots coverage={summary.coverage} />
            <BreakdownCard summary={summary} focus="adoption" />
          </>
        );
      }}
    </SummaryPage>
  );
}
