"use client";

import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { BreakdownCard } from "@/components/traffic/breakdown-card";
import { FaultRatesCard, FindingsCard } from "@/components/traffic/chart-cards";
import { FAULT_LOOKS } from "@/components/traffic/faults";
import { type Filters, useFilters } from "@/components/traffic/filters";
import { useSeries } from "@/components/traffic/series";
import { SummaryPage } from "@/components/traffic/summary-page";
import { Link } from "@/components/ui/link";
import { Swatch } from "@/components/ui/swatch";
import { formatCount, formatShare } from "@/lib/base/format";
import { rateOf } from "@/lib/traffic/rates";
import type { Summary } from "@/lib/traffic/schemas";
import { FAULTS, type Fault } from "@/lib/traffic/vocabulary";
import { AuthFailuresCard } from "./auth-failures-card";

function FaultTile({ fault, summary, filters }: { fault: Fault; summary: Summary; filters: Filters }): ReactNode {
  const rate = rateOf(summary, fault);
  const counts = summary.faults[fault];
  return (
    <Link
      href={useView().href("/requests", { ...filters, fault })}
      className="rounded-lg border bg-surface p-3.5 hover:border-muted/50"
    >
      <p className="flex items-center gap-1.5 font-medium">
        <Swatch paint={FAULT_LOOKS[fault]} />
        {FAULT_LOOKS[fault].short}
      </p>
      <p className="text-muted text-xs">{FAULT_LOOKS[fault].meaning}</p>
      <p className="mt-2 font-semibold text-xl tracking-tight">
        {rate ? formatShare(rate.count, rate.of) : <span className="text-muted">Not visible</span>}
      </p>
      <p className="text-muted text-xs">
        {rate ? `${formatCount(rate.count)} of ${formatCount(rate.of)}` : "No source shows it"}
      </p>
      {counts && (
        <p className="text-muted text-xs">
          {counts.followed > 0
            ? `${formatShare(counts.recovered, counts.followed)} recovered by retry`
            : "Retries not visible"}
        </p>
      )}
    </Link>
  );
}

export function ErrorsScreen(): ReactNode {
  useSeries(useFilters()[0]);
  return (
    <SummaryPage title="Errors">
      {(summary, filters) => (
        <>
          <div className="grid grid-cols-2 gap-3 md:grid-cols-3 xl:grid-cols-6">
            {FAULTS.map((fault) => (
              <FaultTile key={fault} fault={fault} summary={summary} filters={filters} />
            ))}
          </div>
          <div className="grid gap-4 xl:grid-cols-2">
            <FaultRatesCard filters={filters} summary={summary} />
            <FindingsCard filters={filters} summary={summary} />
          </div>
          <BreakdownCard summary={summary} focus="faults" />
          <AuthFailuresCard filters={filters} />
        </>
      )}
    </SummaryPage>
  );
}
