import { EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { formatShare } from "@/lib/base/format";
import type { Summary } from "@/lib/traffic/schemas";
import { BLIND_SPOTS, SIGNALS } from "@/lib/traffic/source-kinds";

/** Refused tokens have no caller, and exports rarely start on the same second, so a little is always missing. */
const WELL_COVERED = 0.9;

export function BlindSpots({ coverage }: { coverage: Summary["coverage"] }): ReactNode {
  const unseen = SIGNALS.filter((signal) => coverage[signal] < WELL_COVERED);
  if (unseen.length === 0) return null;
  return (
    <Card title="What the sources cannot see" flush>
      <ul>
        {unseen.map((signal) => (
          <li key={signal} className="flex gap-3 border-t px-4 py-3">
            <EyeOff className="mt-0.5 size-4 shrink-0 text-muted" />
            <div>
              <p>
                <span className="font-medium">
                  {BLIND_SPOTS[signal].title}
                  {coverage[signal] > 0 && `, for ${formatShare(1 - coverage[signal], 1)} of requests`}.
                </span>{" "}
                {BLIND_SPOTS[signal].effect}
              </p>
              <p className="text-muted">{BLIND_SPOTS[signal].remedy}</p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
