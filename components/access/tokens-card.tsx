import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/api/confirm-button";
import { useRead } from "@/components/api/hooks";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { DialogButton } from "@/components/ui/dialog";
import { Empty, Loaded } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono, Muted } from "@/components/ui/text";
import { listTokens, revokeToken } from "@/lib/access/schemas";
import type { Reply } from "@/lib/base/contract";
import { DAY } from "@/lib/base/time";
import { NewToken, SCOPES } from "./new-token";

type Token = Reply<typeof listTokens>["tokens"][number];

function Expiry({ expiresAt: time, pausesAt }: Token): ReactNode {
  const left = Date.parse(time) - Date.now();
  if (left <= 0) return <Badge tone="bad">Expired</Badge>;
  if (pausesAt && Date.parse(pausesAt) <= Date.now()) return <Badge tone="warn">Paused until its owner signs in</Badge>;
  return left < 14 * DAY ? (
    <Badge tone="warn">
      <Ago time={time} />
    </Badge>
  ) : (
    <Ago time={time} />
  );
}

const COLUMNS: Column<Token>[] = [
  { title: "Name", cell: ({ name }) => name },
  {
    title: "Scope",
    cell: ({ scope, gatewayId }) => (
      <span className="flex items-center gap-2">
        <Badge>{SCOPES[scope].title}</Badge>
        {gatewayId && <Mono>{gatewayId}</Mono>}
      </span>
    ),
  },
  { title: "Owner", cell: ({ owner }) => owner ?? <Muted>The server</Muted> },
  { title: "Last used", cell: ({ lastUsedAt }) => (lastUsedAt ? <Ago time={lastUsedAt} /> : <Muted>Never</Muted>) },
  { title: "Expires", cell: (token) => <Expiry {...token} /> },
  {
    title: "Actions",
    numeric: true,
    cell: ({ id, name }) => (
      <ConfirmButton
        label="Revoke"
        question={`Revoke ${name}?`}
        consequence="Whatever uses it stops working at once."
        submit="Revoke token"
        call={revokeToken}
        input={{ params: { tokenId: id } }}
      />
    ),
  },
];

export function TokensCard(): ReactNode {
  const query = useRead(listTokens, {});
  const create = (
    <DialogButton label="New token" title="New API token" description="Its secret is shown only once.">
      {() => <NewToken />}
    </DialogButton>
  );
  return (
    <Card
      title="API tokens"
      hint="For log senders, Prometheus, scripts and the command line on another machine."
      actions={create}
      flush
    >
      <Loaded query={query}>
        {({ tokens }) => (
          <Table
            label="API tokens"
            columns={COLUMNS}
            rows={tokens}
            keyOf={({ id }) => id}
            empty={<Empty title="No tokens">On the server's own machine, the erawatch command needs none.</Empty>}
          />
        )}
      </Loaded>
    </Card>
  );
}
