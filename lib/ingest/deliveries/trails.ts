import {
  type AdvancedFieldSelector,
  CloudTrailClient,
  DescribeTrailsCommand,
  GetEventSelectorsCommand,
  GetTrailStatusCommand,
  type Trail,
} from "@aws-sdk/client-cloudtrail";
import { clientsOf, needing } from "@/lib/gateways/aws/access";
import { type Found, logGroupIn, OFF, type Subject } from "./found";

const clientFor = clientsOf((config) => new CloudTrailClient(config));

/** A value must meet one of the conditions that select, and none of those that leave out. */
function selects(selector: AdvancedFieldSelector, value: string): boolean {
  const {
    Equals = [],
    StartsWith = [],
    EndsWith = [],
    NotEquals = [],
    NotStartsWith = [],
    NotEndsWith = [],
  } = selector;
  const meets = (equal: string[], starts: string[], ends: string[]): boolean =>
    equal.includes(value) || starts.some((start) => value.startsWith(start)) || ends.some((end) => value.endsWith(end));
  const selectsAll = Equals.length + StartsWith.length + EndsWith.length === 0;
  return (selectsAll || meets(Equals, StartsWith, EndsWith)) && !meets(NotEquals, NotStartsWith, NotEndsWith);
}

async function recordsCalls(subject: Subject, { TrailARN }: Trail): Promise<boolean> {
  const event: Record<string, string> = {
    eventCategory: "Data",
    eventSource: "bedrock-agentcore.amazonaws.com",
    eventName: "InvokeGateway",
    readOnly: "false",
    "resources.type": "AWS::BedrockAgentCore::Gateway",
    "resources.ARN": subject.arn,
  };
  const client = clientFor(subject);
  const { AdvancedEventSelectors = [] } = await needing(
    "cloudtrail:GetEventSelectors",
    client.send(new GetEventSelectorsCommand({ TrailName: TrailARN })),
  );
  // A selector on any other field, such as the caller, leaves some calls out.
  const isSelected = AdvancedEventSelectors.some(({ FieldSelectors = [] }) =>
    FieldSelectors.every((selector) => {
      const value = event[selector.Field ?? ""];
      return value !== undefined && selects(selector, value);
    }),
  );
  if (!isSelected) return false;
  const status = await needing("cloudtrail:GetTrailStatus", client.send(new GetTrailStatusCommand({ Name: TrailARN })));
  return status.IsLogging === true;
}

function destinationsOf({ account, region }: Subject, trail: Trail): Found {
  // A log group can be polled only in the gateway's own account and region.
  const groupArn = trail.CloudWatchLogsLogGroupArn;
  const groups = (groupArn?.includes(`:logs:${region}:${account}:`) && logGroupIn(groupArn)) || [];
  const organisation = trail.IsOrganizationTrail && "ORGANISATION_ID";
  const folders = [trail.S3BucketName, trail.S3KeyPrefix, "AWSLogs", organisation, account, "CloudTrail", region];
  const prefix = `s3://${folders.filter(Boolean).join("/")}/`;
  return organisation
    ? { state: "on", locations: [groups].flat(), note: `An organisation's trail writes to ${prefix}.` }
    : { state: "on", locations: [groups, prefix].flat() };
}

export async function findTrail(subject: Subject): Promise<Found> {
  const { trailList = [] } = await needing(
    "cloudtrail:DescribeTrails",
    clientFor(subject).send(new DescribeTrailsCommand({})),
  );
  // One trail that cannot be read, such as another account's, must not hide one that can.
  let failure: unknown;
  for (const trail of trailList) {
    const isOn = await recordsCalls(subject, trail).catch((error: unknown) => {
      failure = error;
    });
    if (isOn) return destinationsOf(subject, trail);
  }
  if (failure) throw failure;
  return OFF;
}
