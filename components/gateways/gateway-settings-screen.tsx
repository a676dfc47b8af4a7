"use client";

import type { ReactNode } from "react";
import { useWrite } from "@/components/api/hooks";
import { ListDiff } from "@/components/changes/badges";
import { useMay } from "@/components/shell/viewer";
import { Version } from "@/components/traffic/versions";
import { Card, Fact, Facts } from "@/components/ui/card";
import { useClock } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Check, type Entries, Field, Form, Input, Options, Select } from "@/components/ui/form";
import { Page } from "@/components/ui/page";
import { Notice } from "@/components/ui/states";
import { Mono } from "@/components/ui/text";
import { iso } from "@/lib/base/time";
import { configureGateway, MANAGERS, registerGateway } from "@/lib/gateways/schemas";
import { PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import { ConnectAws } from "./connect-aws";
import { useView } from "./gateway-context";

const MANAGER_TITLES = { erawatch: "Erawatch, or by hand", terraform: "Terraform", cloudformation: "CloudFormation" };

function DeclareListForm({ close }: { close(): void }): ReactNode {
  const { gateway, served } = useView();
  const write = useWrite(registerGateway);
  const clock = useClock();
  function declare({ text, data }: Entries): void {
    const revision = {
      since: text("since") ? iso(clock.parse(text("since"))) : iso(Date.now() - 1000),
      supportedVersions: data.getAll("version").map(String),
    };
    write.mutate({ body: { id: gateway.id, history: [revision] } }, { onSuccess: close });
  }
  return (
    <Form write={write} submit="Declare" onSubmit={declare}>
      <div>
        {PUBLISHED_VERSIONS.toReversed().map((version) => (
          <Check key={version} name="version" value={version} defaultChecked={served?.includes(version)}>
            <Version version={version} />
          </Check>
        ))}
      </div>
      <Field label={`Served since (${clock.zoneAt(Date.now())})`} hint="Leave it empty for now.">
        <Input name="since" type="datetime-local" />
      </Field>
    </Form>
  );
}

function RulesForm(): ReactNode {
  const { gateway, params } = useView();
  const write = useWrite(configureGateway);
  const isAdmin = useMay("administer");
  function save({ text, has }: Entries): void {
    const managedBy = MANAGERS.find((manager) => manager === text("managedBy"));
    write.mutate({
      params,
      body: {
        managedBy,
        writesAllowed: has("writesAllowed"),
        quietHours: Number(text("quietHours")),
        retireBy: text("retireBy") || null,
      },
    });
  }
  return (
    <Form write={write} submit="Save" disabled={!isAdmin} onSubmit={save}>
      <fieldset disabled={!isAdmin} className="flex flex-col gap-4" onChange={write.reset}>
        <Check name="writesAllowed" defaultChecked={gateway.writesAllowed} disabled={gateway.driver !== "agentcore"}>
          Allow Erawatch to send approved changes to this gateway
          {gateway.driver !== "agentcore" && " (connect it first)"}
        </Check>
        <Field
          label="Its configuration is managed by"
          hint="For Terraform and CloudFormation, a change ends in a snippet, and is confirmed when the new list is seen."
        >
          <Select name="managedBy" defaultValue={gateway.managedBy}>
            <Options titles={MANAGER_TITLES} />
          </Select>
        </Field>
        <div className="flex gap-3">
          <Field label="Longest quiet stretch, in hours" hint="Longer with no data is a gap, and no verdict is safe.">
            <Input name="quietHours" type="number" required min={1} max={168} defaultValue={gateway.quietHours} />
          </Field>
          <Field label="Retire legacy versions by" hint="The migration guide shows this review date.">
            <Input name="retireBy" type="date" defaultValue={gateway.retireBy?.slice(0, 10)} />
          </Field>
        </div>
      </fieldset>
      {write.isSuccess && (
        <p role="status" className="text-right text-good">
          Saved.
        </p>
      )}
    </Form>
  );
}

export function GatewaySettingsScreen(): ReactNode {
  const { gateway, served } = useView();
  const { driver, region, roleArn, writeRoleArn, checkFailure } = gateway;
  const [mayManage, isAdmin] = [useMay("manage"), useMay("administer")];
  const actions = (
    <>
      {mayManage && (
        <DialogButton
          label="Declare a list"
          title="Declare a version list"
          description="It records what the gateway serves or served, and changes nothing there."
        >
          {(close) => <DeclareListForm close={close} />}
        </DialogButton>
      )}
      {isAdmin && <ConnectAws gateway={gateway} look={driver === "manual" ? "primary" : "plain"} />}
    </>
  );
  return (
    <Page title="Gateway settings" subtitle={gateway.id}>
      {checkFailure && <Notice tone="bad">{checkFailure}</Notice>}
      <div className="grid items-start gap-4 xl:grid-cols-2">
        <Card title="Connection" actions={actions}>
          <Facts>
            <Fact name="Version list">
              {served ? <ListDiff before={served} after={served} whole /> : "Not on record"}
            </Fact>
            <Fact name="Known from">{driver === "agentcore" ? `AWS, in ${region}` : "What is declared here"}</Fact>
            {driver === "agentcore" && (
              <Fact name="Reads as">{roleArn ? <Mono>{roleArn}</Mono> : "The server's own credentials"}</Fact>
            )}
            {driver === "agentcore" && (
              <Fact name="Writes as">{writeRoleArn ? <Mono>{writeRoleArn}</Mono> : "The same"}</Fact>
            )}
          </Facts>
        </Card>
        <Card title="Rules" hint={isAdmin ? undefined : "Only an admin can change these"}>
          <RulesForm key={`${gateway.id} ${driver} ${roleArn}`} />
        </Card>
      </div>
    </Page>
  );
}
