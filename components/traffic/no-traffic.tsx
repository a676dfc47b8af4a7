import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { Button, buttonClass } from "@/components/ui/button";
import { Time } from "@/components/ui/clock";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/states";

export function NoTraffic(): ReactNode {
  const { gateway, setRange, href } = useView();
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
  const latest = (
    <Button look="primary" onClick={() => setRange(null)}>
      Show the latest data
    </Button>
  );
  return (
    <Empty
      title="No requests match"
      action={
        <>
          {latest}
          {upload}
        </>
      }
    >
      This gateway has records from <Time time={gateway.firstAt} /> to <Time time={gateway.lastAt} />.
    </Empty>
  );
}
