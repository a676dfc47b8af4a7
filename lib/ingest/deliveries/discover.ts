import {
  GetDeliveryDestinationCommand,
  paginateDescribeDeliveries,
  paginateDescribeDeliverySources,
} from "@aws-sdk/client-cloudwatch-logs";
import { GetLoggingConfigurationCommand, WAFV2Client } from "@aws-sdk/client-wafv2";
import { isRefusal } from "@/lib/base/errors";
import { clientsOf, needing } from "@/lib/gateways/aws/access";
import { readGateway } from "@/lib/gateways/aws/control-plane";
import { findGateway } from "@/lib/gateways/find";
import { list, object } from "../formats/values";
import { type Delivery, type PolledKind, usualLogGroup } from "../schemas";
import { logsClientFor } from "../sources/log-group";
import { commandsFor } from "./commands";
import { type Found, goingTo, OFF, type Subject } from "./found";
import { findTrail } from "./trails";

const wafClientFor = clientsOf((config) => new WAFV2Client(config));

async function all<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

/** The ARNs of the delivery destinations that logs of this type go to. */
async function destinationsOf(subject: Subject, logType: string): Promise<string[]> {
  const client = logsClientFor(subject);
  const sources = await needing(
    "logs:DescribeDeliverySources",
    all(paginateDescribeDeliverySources({ client }, {}), (page) => page.deliverySources),
  );
  const names = sources
    .filter((each) => each.logType === logType && each.resourceArns?.includes(subject.arn))
    .map(({ name }) => name);
  if (names.length === 0) return [];
  const deliveries = await needing(
    "logs:DescribeDeliveries",
    all(paginateDescribeDeliveries({ client }, {}), (page) => page.deliveries),
  );
  return deliveries.flatMap((each) => (names.includes(each.deliverySourceName) && each.deliveryDestinationArn) || []);
}

async function findApplicationLogs(subject: Subject): Promise<Found> {
  const arns: string[] = [];
  for (const destination of await destinationsOf(subject, "APPLICATION_LOGS")) {
    const command = new GetDeliveryDestinationCommand({ name: destination.split(":").at(-1) });
    const { deliveryDestination } = await needing("logs:GetDeliveryDestination", logsClientFor(subject).send(command));
    arns.push(deliveryDestination?.deliveryDestinationConfiguration?.destinationResourceArn ?? "");
  }
  return goingTo(arns, "");
}

async function findSpans(subject: Subject): Promise<Found> {
  const isOn = (await destinationsOf(subject, "TRACES")).length > 0;
  return isOn ? { state: "on", locations: [usualLogGroup("spans", subject.id)] } : OFF;
}

async function findWafLogs(subject: Subject): Promise<Found> {
  const { webAclArn } = subject.configuration;
  if (typeof webAclArn !== "string") return { ...OFF, note: "The gateway has no web ACL." };
  const reading = wafClientFor(subject)
    .send(new GetLoggingConfigurationCommand({ ResourceArn: webAclArn }))
    .catch((error: Error) => (error.name === "WAFNonexistentItemException" ? undefined : Promise.reject(error)));
  const logging = (await needing("wafv2:GetLoggingConfiguration", reading))?.LoggingConfiguration;
  if (!logging) return { ...OFF, note: "Its web ACL does not log." };
  const folders = `AWSLogs/${subject.account}/WAFLogs/${subject.region}/${webAclArn.split("/").at(-2)}/`;
  const found = goingTo(logging.LogDestinationConfigs ?? [], folders);
  return logging.LoggingFilter ? { ...found, note: "A logging filter may leave requests out." } : found;
}

async function findInterceptor({ id, configuration }: Subject): Promise<Found> {
  const ours = list(configuration.interceptorConfigurations)
    .map(object)
    .filter(({ interceptor }) => /:function:erawatch-/.test(String(object(object(interceptor).lambda).arn)));
  if (ours.length === 0) return { ...OFF, note: "It is for gateways without WAF." };
  const seesHeaders = ours.every(({ inputConfiguration }) => object(inputConfiguration).passRequestHeaders === true);
  const note = seesHeaders ? undefined : "It sees no headers: set passRequestHeaders.";
  return { state: "on", locations: [usualLogGroup("interceptor", id)], note };
}

/** The most useful first. */
const FINDERS: [PolledKind, (subject: Subject) => Promise<Found>][] = [
  ["cloudtrail", findTrail],
  ["waf", findWafLogs],
  ["application", findApplicationLogs],
  ["spans", findSpans],
  ["interceptor", findInterceptor],
];

/** A signal that cannot be looked up, for want of a permission say, is unknown and never off. */
export async function deliveriesOf(gatewayId: string): Promise<Delivery[]> {
  const gateway = await findGateway(gatewayId);
  const { raw: configuration } = await readGateway(gateway);
  const arn = String(configuration.gatewayArn);
  const subject = { ...gateway, arn, account: arn.split(":")[4] ?? "", configuration };
  return Promise.all(
    FINDERS.map(async ([kind, find]) => {
      const {
        state,
        locations,
        note = null,
      } = await find(subject).catch((error: unknown): Found => {
        if (!isRefusal(error)) throw error;
        return { state: "unknown", locations: [], note: error.message };
      });
      return { kind, state, locations, note, commands: state === "on" ? null : commandsFor(kind, subject) };
    }),
  );
}
