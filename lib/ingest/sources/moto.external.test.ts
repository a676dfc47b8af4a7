import { spawn } from "node:child_process";
import { gzipSync } from "node:zlib";
import {
  CloudTrailClient,
  CreateTrailCommand,
  PutEventSelectorsCommand,
  StartLoggingCommand,
} from "@aws-sdk/client-cloudtrail";
import {
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  CreateLogStreamCommand,
  PutLogEventsCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import getPort from "get-port";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { chunks } from "@/lib/base/collections";
import { prisma } from "@/lib/base/prisma";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR, iso, MINUTE } from "@/lib/base/time";
import { DUTIES } from "@/lib/jobs/duties";
import { history } from "@/lib/simulator/history";
import { ACCOUNT, gatewayArn, RECORDS, REGION } from "@/lib/simulator/records";
import { pointAwsAt } from "@/lib/simulator/simulator";
import { jsonLines, newGateway, play, script, TESTER, V1125, withWorker } from "@/lib/testing/kit";
import { program } from "@/lib/testing/programs";
import { vouchedRanges } from "@/lib/traffic/coverage.sql";
import { findTrail } from "../deliveries/trails";
import { logSourcesOf, startPolling } from "./log-sources";

let moto;
let logs;
let s3;

withWorker(DUTIES.filter(({ name }) => name !== "Tending changes"));

beforeAll(async () => {
  const port = await getPort({ host: "127.0.0.1" });
  const url = `http://127.0.0.1:${port}`;
  moto = spawn(program("moto_server"), ["-H", "127.0.0.1", "-p", String(port)], { stdio: "ignore" });
  await vi.waitFor(() => fetch(`${url}/moto-api/`), { timeout: 50_000, interval: 200 });
  pointAwsAt({
    environment: {
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_EC2_METADATA_DISABLED: "true",
    },
  });
  process.env.ERAWATCH_POLL_SECONDS = "0.3";
  logs = new CloudWatchLogsClient({ region: REGION });
  s3 = new S3Client({ region: REGION });
});
afterAll(() => moto.kill());

/** Moto has no AgentCore, so the gateway is connected behind the API's back. */
async function connectedGateway(roleArn) {
  const gateway = await newGateway();
  await prisma().gateway.update({ where: { id: gateway.id }, data: { driver: "agentcore", region: REGION, roleArn } });
  return gateway;
}

async function createGroup(logGroupName) {
  await logs.send(new CreateLogGroupCommand({ logGroupName }));
  await logs.send(new CreateLogStreamCommand({ logGroupName, logStreamName: "s" }));
}

async function put(logGroupName, source, calls) {
  const events = calls.flatMap((call) =>
    RECORDS[source](call).map((record) => ({ timestamp: call.time, message: JSON.stringify(record) })),
  );
  for (const logEvents of chunks(
    events.sort((a, b) => a.timestamp - b.timestamp),
    500,
  )) {
    await logs.send(new PutLogEventsCommand({ logGroupName, logStreamName: "s", logEvents }));
  }
}

const expectRequests = (gateway, count) =>
  expect.poll(async () => (await gateway.summary()).requests, { timeout: 50_000, interval: 200 }).toBe(count);

test("the worker backfills through an assumed role, across pages, and then finds a late event", async () => {
  const gateway = await connectedGateway("arn:aws:iam::123456789012:role/erawatch-read");
  const calls = [
    ...history({ gateway: gateway.id, from: Date.now() - 4 * HOUR, to: Date.now() - HOUR, requests: 7000 }),
  ];
  expect(calls.flatMap(RECORDS.application).length).toBeGreaterThan(10_000);
  await createGroup("application");
  await put("application", "application", calls);
  await startPolling(TESTER, gateway.id, { kind: "application", logGroup: "application", backfillDays: 0.2 });
  await expectRequests(gateway, calls.length);

  await put(
    "application",
    "application",
    play(script("late").call(V1125), { gateway: gateway.id, at: Date.now() - 5 * MINUTE }),
  );
  await expectRequests(gateway, calls.length + 1);
}, 120_000);

test("a missing group is reported, and read once it exists; a shared one yields only this gateway's records", async () => {
  const gateway = await connectedGateway(null);
  await startPolling(TESTER, gateway.id, { kind: "spans", logGroup: "aws/spans", backfillDays: 0.1 });
  await expect
    .poll(async () => (await logSourcesOf(gateway.id))[0].failure, { timeout: 20_000 })
    .toMatch(/ResourceNotFound/);
  await createGroup("aws/spans");
  await put(
    "aws/spans",
    "spans",
    [gateway.id, "another"].flatMap((id) => play(script("app").call(V1125), { gateway: id, at: Date.now() - MINUTE })),
  );
  await expectRequests(gateway, 1);
});

async function bucketFor({ id }) {
  await s3.send(new CreateBucketCommand({ Bucket: id, CreateBucketConfiguration: { LocationConstraint: REGION } }));
  return (Key, Body) => s3.send(new PutObjectCommand({ Bucket: id, Key, Body }));
}
const dayFolder = (time) => iso(time).slice(0, 10).replaceAll("-", "/");
const callAt = ({ id }, at) => play(script("app").call(V1125), { gateway: id, at });
const statusOf = async ({ id }) => (await logSourcesOf(id))[0];

test("a trail's bucket is backfilled, and objects that arrive late and out of order are read", async () => {
  const gateway = await connectedGateway("arn:aws:iam::123456789012:role/erawatch-read");
  const put = await bucketFor(gateway);
  const deliver = (name, calls, folder = `CloudTrail/${REGION}`) =>
    put(
      `AWSLogs/${ACCOUNT}/${folder}/${dayFolder(calls[0].time)}/${name}.json.gz`,
      gzipSync(JSON.stringify({ Records: calls.flatMap(RECORDS.cloudtrail) })),
    );
  const now = Date.now();
  const calls = [...history({ gateway: gateway.id, from: now - 6 * DAY, to: now - HOUR, requests: 2000 })];
  for (const [i, part] of chunks(calls, 100).entries()) await deliver(`m-${i}`, part);
  await deliver("before-the-start", callAt(gateway, now - 20 * DAY));
  await deliver("of-another-gateway", callAt({ id: "another" }, now - DAY));
  await deliver("of-another-region", callAt(gateway, now - DAY), "CloudTrail/us-west-2");

  await startPolling(TESTER, gateway.id, { kind: "cloudtrail", s3Url: `s3://${gateway.id}/AWSLogs/`, backfillDays: 7 });
  await expectRequests(gateway, calls.length);
  await expect
    .poll(() => statusOf(gateway), { timeout: 50_000 })
    .toMatchObject({ progress: 1, hasRecords: true, lastProblem: null });

  await deliver("a-sorts-first", callAt(gateway, now - 20 * HOUR));
  await expectRequests(gateway, calls.length + 1);
  // Days late, it waits for the hourly sweep.
  await deliver("a-days-late", callAt(gateway, now - 5 * DAY));
  await vi.waitFor(
    async () => {
      await prisma().logSource.updateMany({ where: { gatewayKey: gateway.key }, data: { sweptAt: null } });
      expect((await gateway.summary()).requests).toBe(calls.length + 2);
    },
    { timeout: 50_000, interval: 300 },
  );
  expect(await vouchedRanges(pool(), gateway.key, gateway.range)).toHaveLength(1);
}, 120_000);

test("a missing bucket is reported; without dated folders, a replaced object is read again and a foreign one is named", async () => {
  const gateway = await connectedGateway(null);
  await startPolling(TESTER, gateway.id, { kind: "application", s3Url: `s3://${gateway.id}`, backfillDays: 0.5 });
  await expect.poll(async () => (await statusOf(gateway)).failure, { timeout: 20_000 }).toMatch(/NoSuchBucket/);

  const put = await bucketFor(gateway);
  const logAt = (at) => jsonLines(callAt(gateway, at).flatMap(RECORDS.application));
  await put("exports/a b+c.log", logAt(Date.now() - HOUR));
  await expectRequests(gateway, 1);
  await put("exports/a b+c.log", logAt(Date.now() - MINUTE));
  await expectRequests(gateway, 2);
  await put("exports/logs.parquet", Buffer.concat([Buffer.from("PAR1"), Buffer.alloc(60)]));
  await expect
    .poll(() => statusOf(gateway), { timeout: 20_000 })
    .toMatchObject({ failure: null, lastProblem: expect.stringMatching(/^exports.logs.parquet: .*PARQUET/) });
});

test("a trail counts once it logs this gateway's data events", async () => {
  const gateway = await connectedGateway(null);
  await bucketFor(gateway);
  const trails = new CloudTrailClient({ region: REGION });
  const subject = { id: gateway.id, arn: gatewayArn(gateway.id), account: ACCOUNT, region: REGION, roleArn: null };
  const select = (...more) =>
    trails.send(
      new PutEventSelectorsCommand({
        TrailName: "trail",
        AdvancedEventSelectors: [
          {
            FieldSelectors: [
              { Field: "eventCategory", Equals: ["Data"] },
              { Field: "resources.type", Equals: ["AWS::BedrockAgentCore::Gateway"] },
              ...more,
            ],
          },
        ],
      }),
    );
  await trails.send(new CreateTrailCommand({ Name: "trail", S3BucketName: gateway.id, S3KeyPrefix: "audit" }));
  await trails.send(new StartLoggingCommand({ Name: "trail" }));
  expect((await findTrail(subject)).state).toBe("off");
  await select({ Field: "resources.ARN", EndsWith: [":gateway/another"] });
  expect((await findTrail(subject)).state).toBe("off");
  await select({ Field: "resources.ARN", EndsWith: [`:gateway/${gateway.id}`] });
  expect(await findTrail(subject)).toEqual({
    state: "on",
    locations: [`s3://${gateway.id}/audit/AWSLogs/${ACCOUNT}/CloudTrail/${REGION}/`],
  });
});
