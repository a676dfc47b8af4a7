"use client";

import { redirect, useParams } from "next/navigation";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { ClientEvidenceCard } from "@/components/evidence/client-evidence";
import { useView } from "@/components/gateways/gateway-context";
import { RangePicker } from "@/components/gateways/range-picker";
import { useMay } from "@/components/shell/viewer";
import { AdoptionCard } from "@/components/traffic/chart-cards";
import { NoTraffic } from "@/components/traffic/no-traffic";
import { useSeries } from "@/components/traffic/series";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Loaded, Notice } from "@/components/ui/states";
import { Muted } from "@/components/ui/text";
import { plural } from "@/lib/base/format";
import { type ClientWithIdentities, getClient } from "@/lib/clients/schemas";
import { getClientActivity, getSummary } from "@/lib/traffic/schemas";
import { ConnectionsCard } from "./connections-card";
import { DiagnosesCard } from "./diagnoses-card";
import { EditClient } from "./edit-client";
import { GroupBadge } from "./groups";
import { FeaturesCard, ProfileCard } from "./profile-cards";
import { MergeClient, SplitClient } from "./regroup-client";
import { SharesCard } from "./shares-card";

function ClientPage({ client }: { client: ClientWithIdentities }): ReactNode {
  const { params, query, href } = useView();
  const mayManage = useMay("manage");
  const summary = useRead(getSummary, { params, query: { ...query, client: client.id } }).data;
  const activity = useRead(getClientActivity, { params: { ...params, clientId: client.id }, query });
  useSeries({ client: client.id });
  const row = summary?.clients[0];

  const title = (
    <>
      {client.name}
      {client.caller && <Muted>{client.caller}</Muted>}
      {row && <GroupBadge {...row} />}
    </>
  );
  const subtitle = row && (
    <Link href={href("/requests", { client: client.id })} className="link">
      {plural(row.requests, "request")}
    </Link>
  );
  const actions = (
    <>
      <RangePicker />
      {mayManage && <EditClient client={client} />}
      {mayManage && <MergeClient client={client} />}
      {mayManage && (
        <SplitClient client={client} callers={activity.data?.callers.map(({ name }) => name).filter(Boolean) ?? []} />
      )}
    </>
  );

  return (
    <Page title={title} subtitle={subtitle} actions={actions}>
      {row && summary.coverage.caller === 0 && (
        <Notice>
          No source shows callers, so this client's legacy calls and its connections are not visible. Its handshakes
          are.
        </Notice>
      )}
      <Loaded query={activity} height={480}>
        {(data) =>
          data.builds.length === 0 ? (
            <>
              <Card>
                <NoTraffic />
              </Card>
              <ProfileCard client={client} activity={data} />
            </>
          ) : (
            <>
              <DiagnosesCard diagnoses={data.diagnoses} />
              <div className="grid gap-4 xl:grid-cols-[minmax(0,1fr)_23rem]">
                <AdoptionCard
                  title="Version timeline"
                  filters={{ client: client.id }}
                  measures={
                    summary?.coverage.caller === 0 ? ["handshakes", "workingCalls"] : ["workingCalls", "handshakes"]
                  }
                />
                <ProfileCard client={client} activity={data} lastNegotiated={row?.lastNegotiated} />
              </div>
              <ConnectionsCard clientId={client.id} findings={row?.findings ?? {}} />
              <div className="grid items-start gap-4 xl:grid-cols-2">
                <SharesCard
                  title="Builds"
                  heading="Build"
                  shares={data.builds}
                  hrefOf={(build) => href("/requests", { client: client.id, build })}
                />
                <SharesCard title="Callers" heading="Caller" shares={data.callers} total={data.callerCount} />
              </div>
              <FeaturesCard activity={data} />
            </>
          )
        }
      </Loaded>
      <ClientEvidenceCard clientId={client.id} />
    </Page>
  );
}

export function ClientScreen(): ReactNode {
  const clientId = Number(useParams<{ clientId: string }>().clientId);
  const { href } = useView();
  return (
    <Loaded query={useRead(getClient, { params: { clientId } })} height={0}>
      {(client) => (client.id === clientId ? <ClientPage client={client} /> : redirect(href(`/clients/${client.id}`)))}
    </Loaded>
  );
}
