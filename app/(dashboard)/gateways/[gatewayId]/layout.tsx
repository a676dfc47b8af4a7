import type { ReactNode } from "react";
import { GatewayProvider } from "@/components/gateways/gateway-context";
import { findGateway } from "@/lib/gateways/find";
import { statusOf } from "@/lib/traffic/reads/gateways";
import { signedInViewer } from "../../viewer";

/** Every read of a screen needs the gateway's range first, so its status comes with the page. */
export default async function GatewayLayout({
  params,
  children,
}: {
  params: Promise<{ gatewayId: string }>;
  children: ReactNode;
}): Promise<ReactNode> {
  if (!(await signedInViewer())) return null;
  // After a failure the browser asks for itself, and shows the answer.
  const status = await findGateway((await params).gatewayId)
    .then(statusOf)
    .catch(() => undefined);
  return <GatewayProvider initial={status}>{children}</GatewayProvider>;
}
