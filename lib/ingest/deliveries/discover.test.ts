import { expect, test } from "vitest";
import { awsError } from "@/lib/simulator/state";
import { withSimulator } from "@/lib/testing/simulated";
import { usualLogGroup } from "../schemas";
import { deliveriesOf } from "./discover";

const world = withSimulator();

async function discovered(answers = {}, configuration = {}) {
  const { id } = await world.gateway({ history: false });
  Object.assign(world.aws.state.gateways.get(id), configuration);
  world.aws.intercept = async (request, proceed) =>
    answers[request.headers.get("x-amz-target")?.split(".").at(-1)]?.() ?? proceed();
  return { id, ...Object.fromEntries((await deliveriesOf(id)).map((delivery) => [delivery.kind, delivery])) };
}

test("finds where each of the gateway's logs goes", async () => {
  await world.gateway({ history: false });
  const found = await discovered();
  for (const kind of ["application", "spans", "waf"])
    expect(found[kind]).toEqual({
      kind,
      state: "on",
      locations: [usualLogGroup(kind, found.id)],
      note: null,
      commands: null,
    });
  expect(found.cloudtrail.locations).toEqual([
    "aws-cloudtrail-logs",
    "s3://simulated-trail/AWSLogs/123456789012/CloudTrail/eu-west-1/",
  ]);
  expect(found.interceptor.state).toBe("off");
});

test("says what is off, with the command that turns it on", async () => {
  const found = await discovered({
    DescribeDeliverySources: () => Response.json({}),
    GetTrailStatus: () => Response.json({ IsLogging: false }),
    GetLoggingConfiguration: () => awsError(400, "WAFNonexistentItemException", "There is none."),
  });
  const parameters = {
    application: "ApplicationLogs=true",
    spans: "Spans=true",
    cloudtrail: "CloudTrail=true",
    waf: "Waf=true WebAclArn=arn:",
  };
  for (const [kind, parameter] of Object.entries(parameters))
    expect(found[kind]).toMatchObject({
      state: "off",
      commands: expect.stringContaining(`GatewayId=${found.id} ${parameter}`),
    });
});

test("knows buckets, streams and its own interceptor", async () => {
  const interceptor = { lambda: { arn: "arn:aws:lambda:eu-west-1:123456789012:function:erawatch-interceptor-1" } };
  const stream = { destinationResourceArn: "arn:aws:firehose:eu-west-1:123456789012:deliverystream/logs" };
  const found = await discovered(
    {
      GetLoggingConfiguration: () =>
        Response.json({ LoggingConfiguration: { LogDestinationConfigs: ["arn:aws:s3:::aws-waf-logs-all/shop"] } }),
      GetDeliveryDestination: () =>
        Response.json({ deliveryDestination: { deliveryDestinationConfiguration: stream } }),
    },
    { interceptorConfigurations: [{ interceptor }] },
  );
  expect(found).toMatchObject({
    waf: { locations: [`s3://aws-waf-logs-all/shop/AWSLogs/123456789012/WAFLogs/eu-west-1/${found.id}/`] },
    application: { state: "on", locations: [], note: expect.stringContaining("Firehose stream logs") },
    interceptor: { state: "on", note: expect.stringContaining("passRequestHeaders") },
  });
});

test("what it may not look up is unknown, with the permission that is missing", async () => {
  world.fault({ denyLogs: true });
  expect(await discovered()).toMatchObject({
    cloudtrail: { state: "unknown", note: expect.stringContaining("cloudtrail:DescribeTrails is missing") },
    waf: { state: "unknown" },
    application: { state: "unknown" },
  });
});
