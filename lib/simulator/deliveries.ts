import { usualLogGroup } from "@/lib/ingest/schemas";
import { ACCOUNT, gatewayArn, REGION } from "./records";
import { awsError, type State } from "./state";

const LOGS = `arn:aws:logs:${REGION}:${ACCOUNT}`;
const LOG_TYPES = ["APPLICATION_LOGS", "TRACES"];

export const webAclArn = (id: string): string => `arn:aws:wafv2:${REGION}:${ACCOUNT}:regional/webacl/${id}/1`;

const perDelivery = <Item>({ gateways }: State, make: (name: string, id: string, logType: string) => Item): Item[] =>
  [...gateways.keys()].flatMap((id) => LOG_TYPES.map((logType) => make(`${id}.${logType}`, id, logType)));

/** What CloudWatch Logs, CloudTrail and WAF say of gateways whose four logs are all on. */
const ANSWERS: Record<string, (state: State, input: Record<string, string>) => object> = {
  DescribeDeliverySources: (state) => ({
    deliverySources: perDelivery(state, (name, id, logType) => ({ name, logType, resourceArns: [gatewayArn(id)] })),
  }),
  DescribeDeliveries: (state) => ({
    deliveries: perDelivery(state, (name) => ({
      deliverySourceName: name,
      deliveryDestinationArn: `${LOGS}:delivery-destination:${name}`,
    })),
  }),
  GetDeliveryDestination: (_, { name = "" }) => ({
    deliveryDestination: {
      deliveryDestinationConfiguration: {
        destinationResourceArn: `${LOGS}:log-group:${usualLogGroup("application", name.replace(/\.\w+$/, ""))}`,
      },
    },
  }),
  DescribeTrails: () => ({
    trailList: [
      {
        TrailARN: `arn:aws:cloudtrail:${REGION}:${ACCOUNT}:trail/gateways`,
        S3BucketName: "simulated-trail",
        CloudWatchLogsLogGroupArn: `${LOGS}:log-group:${usualLogGroup("cloudtrail", "")}:*`,
      },
    ],
  }),
  GetEventSelectors: () => ({
    AdvancedEventSelectors: [
      {
        FieldSelectors: [
          { Field: "eventCategory", Equals: ["Data"] },
          { Field: "resources.type", Equals: ["AWS::BedrockAgentCore::Gateway"] },
        ],
      },
    ],
  }),
  GetTrailStatus: () => ({ IsLogging: true }),
  GetLoggingConfiguration: (_, { ResourceArn = "" }) => ({
    LoggingConfiguration: {
      ResourceArn,
      LogDestinationConfigs: [`${LOGS}:log-group:${usualLogGroup("waf", ResourceArn.split("/").at(-2) ?? "")}`],
    },
  }),
};

export async function describeDeliveries(state: State, operation: string, request: Request): Promise<Response> {
  if (!Object.hasOwn(ANSWERS, operation))
    return awsError(400, "UnknownOperationException", "The simulator has no such operation.");
  if (state.faults.denyLogs)
    return awsError(400, "AccessDeniedException", `User is not authorized to perform: ${operation}`);
  return Response.json(ANSWERS[operation]?.(state, await request.json()));
}
