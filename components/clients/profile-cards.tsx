import type { ReactNode } from "react";
import { Version } from "@/components/traffic/versions";
import { Badge } from "@/components/ui/badge";
import { Card, Fact, Facts } from "@/components/ui/card";
import { Ago } from "@/components/ui/clock";
import { Empty } from "@/components/ui/states";
import { type Column, Table } from "@/components/ui/table";
import { Mono } from "@/components/ui/text";
import { unique } from "@/lib/base/collections";
import type { Reply } from "@/lib/base/contract";
import { formatDay } from "@/lib/base/format";
import type { ClientWithIdentities } from "@/lib/clients/schemas";
import type { getClientActivity } from "@/lib/traffic/schemas";

type Activity = Reply<typeof getClientActivity>;

const hasPassed = (day: string): boolean => Date.parse(day) <= Date.now();

function Lines({ lines }: { lines: string[] }): ReactNode {
  return lines.map((line) => (
    <p key={line}>
      <Mono>{line}</Mono>
    </p>
  ));
}

export function ProfileCard({
  client,
  activity,
  lastNegotiated,
}: {
  client: ClientWithIdentities;
  activity: Activity;
  lastNegotiated?: string | null;
}): ReactNode {
  const { owner, labels, expectedVersion, approvedFallback, identities } = client;
  const declared = unique(identities.map(({ name }) => name).filter(Boolean));
  return (
    <Card title="Profile">
      <Facts>
        <Fact name="Owner">{owner}</Fact>
        <Fact name="Labels">
          {Object.keys(labels).length > 0 && (
            <span className="flex flex-wrap gap-1">
              {Object.entries(labels).map(([name, value]) => (
                <Badge key={name}>{`${name}: ${value}`}</Badge>
              ))}
            </span>
          )}
        </Fact>
        <Fact name="Last negotiated">{lastNegotiated && <Version version={lastNegotiated} />}</Fact>
        <Fact name="Expected">{expectedVersion && <Version version={expectedVersion} />}</Fact>
        <Fact name="Approved fallback">
          {approvedFallback && (
            <>
              <p>{approvedFallback.reason}</p>
              <Badge tone={hasPassed(approvedFallback.reviewAt) ? "bad" : "neutral"}>
                {hasPassed(approvedFallback.reviewAt) ? "Lapsed" : "Review by"} {formatDay(approvedFallback.reviewAt)}
              </Badge>
            </>
          )}
        </Fact>
        <Fact name="Calls itself">{declared.length > 0 && <Lines lines={declared} />}</Fact>
        {activity.wrappers.length > 0 && (
          <Fact name="Via">
            <Lines lines={activity.wrappers.slice(0, 3)} />
          </Fact>
        )}
        <Fact name="User agent">
          {activity.userAgents.length > 0 && <Lines lines={activity.userAgents.slice(0, 3)} />}
        </Fact>
        <Fact name="Extensions">
          {activity.extensions.length > 0 ? <Lines lines={activity.extensions} /> : "None declared"}
        </Fact>
      </Facts>
    </Card>
  );
}

const FEATURE_COLUMNS: Column<Activity["deprecated"][number]>[] = [
  { title: "Feature", className: "font-medium", cell: ({ title }) => title },
  {
    title: "Earliest removal",
    cell: ({ earliestRemoval }) => (
      <span className="flex items-center gap-2 whitespace-nowrap">
        {earliestRemoval}
        {hasPassed(earliestRemoval) && <Badge tone="warn">Reached</Badge>}
      </span>
    ),
  },
  { title: "Instead", cell: ({ instead }) => instead },
  { title: "Last seen", numeric: true, cell: ({ lastSeen }) => <Ago time={lastSeen} /> },
];

export function FeaturesCard({ activity }: { activity: Activity }): ReactNode {
  return (
    <Card title="Deprecated features" hint="Declared as capabilities, or used" flush>
      <Table
        label="Deprecated features"
        columns={FEATURE_COLUMNS}
        rows={activity.deprecated}
        keyOf={({ title }) => title}
        empty={<Empty title="None seen in this range" />}
      />
    </Card>
  );
}
