import type { ReactNode } from "react";
import { FAULT_LOOKS } from "@/components/traffic/faults";
import { Badge } from "@/components/ui/badge";
import { Muted } from "@/components/ui/text";
import type { RequestRow } from "@/lib/traffic/schemas";

export function Outcome({ request: { status, code, fault, role, recovered } }: { request: RequestRow }): ReactNode {
  const numbers = [status, code].filter((part) => part !== null).join(" ");
  if (fault === null && (status ?? 0) < 400)
    return numbers || (role === "other" ? <Muted>Not visible</Muted> : "Accepted");
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Badge tone={fault ? "bad" : "neutral"}>{numbers || (fault && FAULT_LOOKS[fault].short)}</Badge>
      {recovered && <span className="text-muted text-xs">recovered</span>}
    </span>
  );
}
