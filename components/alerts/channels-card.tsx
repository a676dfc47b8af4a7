import { type ReactNode, useState } from "react";
import { GatewayField } from "@/components/access/gateway-field";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead, useWrite } from "@/components/api/hooks";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { type Entries, Field, Form, Input, Segmented } from "@/components/ui/form";
import { Empty, Failure, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { CodeBlock, Mono, Muted } from "@/components/ui/text";
import { type Channel, createChannel, deleteChannel, listChannels, testChannel } from "@/lib/alerts/schemas";
import { DeliveryState } from "./deliveries-card";

const KINDS = {
  slack: { title: "Slack", example: "https://hooks.slack.com/services/…", hint: "An incoming webhook of a Slack app." },
  webhook: {
    title: "Webhook",
    example: "https://example.com/erawatch",
    hint: "It receives signed JSON. Redirects are not followed.",
  },
};

function NewChannel({ onDone }: { onDone(): void }): ReactNode {
  const write = useWrite(createChannel);
  const [kind, setKind] = useState<Channel["kind"]>("slack");
  function add({ text }: Entries): void {
    const body = { kind, name: text("name"), url: text("url"), gatewayId: text("gatewayId") || undefined };
    write.mutate({ body }, { onSuccess: ({ secret }) => secret ?? onDone() });
  }
  if (write.data?.secret) {
    return (
      <>
        <p>
          Give this secret to the receiver, which checks signatures with a Standard Webhooks library. It is shown only
          once.
        </p>
        <CodeBlock text={write.data.secret} />
      </>
    );
  }
  return (
    <Form write={write} submit="Add channel" onSubmit={add}>
      <div className="self-start">
        <Segmented<Channel["kind"]>
          label="Kind"
          value={kind}
          onChange={setKind}
          options={[
            ["slack", KINDS.slack.title],
            ["webhook", KINDS.webhook.title],
          ]}
        />
      </div>
      <Field label="Name">
        <Input name="name" required maxLength={100} placeholder="Platform on-call" />
      </Field>
      <Field label="Address" hint={KINDS[kind].hint}>
        <Input name="url" type="url" required autoComplete="off" placeholder={KINDS[kind].example} />
      </Field>
      <GatewayField label="Send alerts of" />
    </Form>
  );
}

function Actions({ channel }: { channel: Channel }): ReactNode {
  const test = useWrite(testChannel);
  const params = { channelId: channel.id };
  return (
    <div className="flex items-center justify-end gap-1.5">
      <Failure error={test.error} />
      <span role="status">{test.data && <DeliveryState delivery={test.data} />}</span>
      <Button disabled={test.isPending} onClick={() => test.mutate({ params })}>
        Send a test
      </Button>
      <ConfirmButton
        label="Remove"
        question={`Remove ${channel.name}?`}
        consequence="Messages that still wait for it are dropped."
        submit="Remove channel"
        call={deleteChannel}
        input={{ params }}
      />
    </div>
  );
}

const COLUMNS: Column<Channel>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Kind", cell: ({ kind }) => KINDS[kind].title },
  { title: "Host", cell: ({ host }) => <Mono>{host}</Mono> },
  { title: "Gateway", cell: ({ gatewayId }) => (gatewayId ? <Mono>{gatewayId}</Mono> : <Muted>All</Muted>) },
  { title: "Actions", numeric: true, className: "w-2/5", cell: (channel) => <Actions channel={channel} /> },
];

export function ChannelsCard(): ReactNode {
  const query = useRead(listChannels, {});
  const add = (
    <DialogButton
      label="New channel"
      title="New alert channel"
      description="It hears when alerts open and resolve, from now on."
    >
      {(close) => <NewChannel onDone={close} />}
    </DialogButton>
  );
  return (
    <Card title="Alert channels" hint="Where alerts are sent." actions={add} flush>
      <Loaded query={query}>
        {({ channels }) => (
          <Table
            label="Alert channels"
            columns={COLUMNS}
            rows={channels}
            keyOf={({ id }) => id}
            empty={
              <Empty title="No channels">Until you add one, alerts show only on each gateway's Alerts screen.</Empty>
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
