"use client";

import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { Loaded } from "@/components/ui/states";
import { listGateways } from "@/lib/traffic/schemas";
import { gatewayHref } from "./href";

/** Opens the only gateway, or else the list. */
export function HomeScreen(): ReactNode {
  return (
    <Loaded query={useRead(listGateways, {})} height={0}>
      {({ gateways: [first, ...others] }) =>
        redirect(first && others.length === 0 ? gatewayHref(first.id) : "/gateways")
      }
    </Loaded>
  );
}
