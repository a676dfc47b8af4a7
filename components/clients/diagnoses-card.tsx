import type { ReactNode } from "react";
import { FindingBadge } from "@/components/traffic/findings";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import type { Diagnosis } from "@/lib/traffic/schemas";

export function DiagnosesCard({ diagnoses }: { diagnoses: Diagnosis[] }): ReactNode {
  if (diagnoses.length === 0) return null;
  return (
    <Card title="Likely cause and fix" flush>
      <ul>
        {diagnoses.map(({ finding, connections, lastAt, title, cause, fix }) => (
          <li
            key={`${finding} ${title}`}
            className="grid gap-x-6 gap-y-2 border-t px-4 py-3 lg:grid-cols-[9.5rem_1fr_1fr]"
          >
            <div>
              {finding ? <FindingBadge kind={finding} count={connections} /> : <Badge>Legacy only</Badge>}
              {lastAt && (
                <p className="mt-1 text-muted text-xs">
                  Last time: <Ago time={lastAt} />
                </p>
              )}
            </div>
            <div>
              <h3 className="font-medium">{title}</h3>
              <p className="text-muted">{cause}</p>
            </div>
            <p>
              <span className="block font-medium">What to do</span>
              <span className="text-muted">{fix}</span>
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
