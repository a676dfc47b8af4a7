import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import type { Look } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input, Select } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { connectGateway, discoverGateways } from "@/lib/gateways/schemas";
import type { GatewayStatus } from "@/lib/traffic/schemas";
import { gatewayHref } from "./href";

function ConnectForm({ gateway, close }: { gateway?: GatewayStatus; close(): void }): ReactNode {
  const router = useRouter();
  const [discover, connect] = [useWrite(discoverGateways), useWrite(connectGateway)];
  const [isEdited, setEdited] = useState(false);
  const found = isEdited ? undefined : discover.data?.gateways;
  const canConnect = gateway !== undefined || Boolean(found?.length);

  function submit({ text }: Entries): void {
    const access = { region: text("region"), roleArn: text("roleArn") || null };
    setEdited(false);
    if (!canConnect) return discover.mutate({ query: access });
    const gatewayId = gateway?.id ?? text("gateway");
    const onSuccess = (): void => (gateway ? close() : router.push(gatewayHref(gatewayId, "/sources")));
    connect.mutate(
      { params: { gatewayId }, body: { ...access, writeRoleArn: text("writeRoleArn") || null } },
      { onSuccess },
    );
  }

  return (
    <Form write={canConnect ? connect : discover} submit={canConnect ? "Connect" : "Find gateways"} onSubmit={submit}>
      <Field label="Region">
        <Input
          name="region"
          required
          placeholder="us-east-1"
          defaultValue={gateway?.region ?? ""}
          onChange={() => setEdited(true)}
        />
      </Field>
      <Field label="Role to assume" hint="Optional. Without one, the server's own credentials are used.">
        <Input
          name="roleArn"
          placeholder="arn:aws:iam::123456789012:role/erawatch-read"
          defaultValue={gateway?.roleArn ?? ""}
          onChange={() => setEdited(true)}
        />
      </Field>
      {found?.length === 0 && <Notice>These credentials see no gateway in that region.</Notice>}
      {!gateway && canConnect && (
        <Field label="Gateway">
          <Select name="gateway">
            {found?.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </Field>
      )}
      {canConnect && (
        <Field
          label="Role for writing"
          hint="Optional. Used for UpdateGateway alone, so that the other role can be read-only."
        >
          <Input name="writeRoleArn" defaultValue={gateway?.writeRoleArn ?? ""} />
        </Field>
      )}
    </Form>
  );
}

/** Without a gateway, it finds them first. */
export function ConnectAws({ gateway, look }: { gateway?: GatewayStatus; look?: Look }): ReactNode {
  return (
    <DialogButton
      label={gateway?.driver === "agentcore" ? "Change the connection" : "Connect AWS"}
      look={look}
      title="Connect AWS"
      description="Erawatch uses the AWS SDK's standard credentials and stores no secret. A gateway is read-only until you allow writes."
    >
      {(close) => <ConnectForm gateway={gateway} close={close} />}
    </DialogButton>
  );
}
