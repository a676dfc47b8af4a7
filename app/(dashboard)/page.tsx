import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { gatewayHref } from "@/components/gateways/href";
import { authenticate } from "@/lib/access/authenticate";
import { allGateways } from "@/lib/gateways/find";

/** Opens the only gateway, or else the list. A page runs beside its layout, so it checks the session itself. */
export default async function Home(): Promise<never> {
  if ((await authenticate(await headers()))?.scope !== "full") redirect("/sign-in");
  const [first, ...others] = await allGateways();
  redirect(first && others.length === 0 ? gatewayHref(first.id) : "/gateways");
}
