import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";
import { useGuideAfterCharts } from "./guide";

/** The migration guide's current stage, in a line. It keeps its height while it loads. */
export function NextStep(): ReactNode {
  const { href } = useView();
  const stages = useGuideAfterCharts().data?.stages;
  const next = stages?.find(({ isDone }) => !isDone);
  return (
    <p className="-mt-3 min-h-5 text-muted">
      {next && (
        <>
          Next step:{" "}
          <Link href={href(next.path, next.params)} className="link">
            {next.title}
          </Link>
          . {next.text}
        </>
      )}
      {stages && !next && "The migration is complete: no legacy version is served."}
    </p>
  );
}
