import Link from "next/link";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { MINUTE } from "@/lib/base/time";
import { getGuide } from "@/lib/changes/schemas";

/** The migration guide's current stage, in a line. It keeps its height while it loads. */
export function NextStep(): ReactNode {
  const { params, href } = useView();
  const stages = useRead(getGuide, { params }, { refetchInterval: MINUTE }).data?.stages;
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
