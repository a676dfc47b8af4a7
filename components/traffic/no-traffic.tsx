import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { useWhereabouts } from "@/components/shell/whereabouts";
import { Button, buttonClass } from "@/components/ui/button";
import { Time } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";

export function NoTraffic({ isFiltered }: { isFiltered?: boolean }): ReactNode {
  const { gateway, choice, setRange, href } = useView();
  const { section } = useWhereabouts();
  const upload = (
    <Link href={href("/sources")} className={buttonClass(gateway.lastAt ? "plain" : "primary")}>
      Upload logs
    </Link>
  );
  if (!gateway.firstAt || !gateway.lastAt) {
    return (
      <Empty title="No traffic yet" action={upload}>
        Erawatch has no records of this gateway.
      </Empty>
    );
  }
  const actions = (
    <>
      {isFiltered && (
        <Link href={href(section ?? "")} className={buttonClass("primary")}>
          Remove the filters
        </Link>
      )}
      {(choice.last || choice.from) && (
        <Button look={isFiltered ? "plain" : "primary"} onClick={() => setRange(null)}>
          Show the latest data
        </Button>
      )}
      {!isFiltered && upload}
    </>
  );
  return (
    <Empty title="No requests match" action={actions}>
      This gateway has records from <Time time={gateway.firstAt} /> to <Time time={gateway.lastAt} />.
    </Empty>
  );
}
