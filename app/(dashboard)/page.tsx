import { redirect } from "next/navigation";
import { gatewayHref } from "@/components/gateways/href";
import { allGateways } from "@/lib/gateways/find";
import { signedInViewer } from "./viewer";

/** Opens the only gateway, or else the list. */
export default async function Home(): Promise<never> {
  if (!(await signedInViewer())) redirect("/sign-in");
  const [first, ...others] = await allGateways();
  redirect(first && others.length === 0 ? gatewayHref(first.id) : "/gateways");
}
