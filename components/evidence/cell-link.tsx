import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";

export interface CellAddress {
  client?: number;
  build?: string;
  version: string;
}

export function CellLink({
  cell,
  target,
  children,
}: {
  cell: CellAddress;
  target?: string;
  children: ReactNode;
}): ReactNode {
  const { client, build, version } = cell;
  return (
    <Link href={useView().href("/evidence", { tested: client, build, version })} target={target} className="link">
      {children}
    </Link>
  );
}
