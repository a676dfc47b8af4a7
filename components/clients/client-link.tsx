import type { ReactNode } from "react";
import { useView } from "@/components/gateways/gateway-context";
import { Link } from "@/components/ui/link";
import { type Client, clientTitle } from "@/lib/clients/schemas";

export function ClientLink({ client }: { client: Pick<Client, "id" | "name" | "caller"> }): ReactNode {
  return (
    <Link
      href={useView().href(`/clients/${client.id}`)}
      title={clientTitle(client)}
      className="quiet-link block w-fit max-w-60 truncate py-0.5 font-medium"
    >
      {client.name}
      {client.caller && (
        <span className="font-normal text-muted"> {client.caller.replace(/^arn:.*?:assumed-role\//, "role/")}</span>
      )}
    </Link>
  );
}
