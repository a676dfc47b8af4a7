import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useWrite } from "@/components/api/hooks";
import { ClientChoice } from "@/components/clients/client-choice";
import { useView } from "@/components/gateways/gateway-context";
import { Version } from "@/components/traffic/versions";
import type { Look } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { Check, Form } from "@/components/ui/form";
import { unique } from "@/lib/base/collections";
import { openClientTest } from "@/lib/evidence/client-test/schemas";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { byNewest, FIRST_MODERN_VERSION } from "@/lib/protocol/versions";

function OpenForm({ list }: { list: string[] }): ReactNode {
  const { params, href } = useView();
  const router = useRouter();
  const write = useWrite(openClientTest);
  return (
    <Form
      write={write}
      submit="Open a test address"
      onSubmit={({ data, text }) =>
        write.mutate(
          {
            params,
            body: {
              supportedVersions: data.getAll("version").map(String),
              client: Number(text("client")) || undefined,
            },
          },
          { onSuccess: ({ id }) => router.push(href(`/evidence/tests/${id}`)) },
        )
      }
    >
      <fieldset>
        <legend className="mb-1 font-medium">Versions to serve</legend>
        {unique([...AGENTCORE_VERSIONS, ...list])
          .sort(byNewest)
          .map((version) => (
            <Check key={version} name="version" value={version} defaultChecked={list.includes(version)}>
              <Version version={version} />
            </Check>
          ))}
      </fieldset>
      <ClientChoice label="Whose evidence it is" name="client" none="That of the name that the client sends" />
    </Form>
  );
}

/** @param list What to serve at first; by default the gateway's list and the modern version. */
export function TestClientButton({ list, look }: { list?: string[]; look?: Look }): ReactNode {
  const { served = [] } = useView();
  return (
    <DialogButton
      label="Test a client"
      look={look}
      title="Test a real client"
      description="Point any MCP client at a short-lived address, and see what it does with a version list."
    >
      {() => <OpenForm list={list ?? unique([...served, FIRST_MODERN_VERSION])} />}
    </DialogButton>
  );
}
