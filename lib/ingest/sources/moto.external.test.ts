import { spawn } from "node:child_process";
import {
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  CreateLogStreamCommand,
  PutLogEventsCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import getPort from "get-port";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { chunks } from "@/lib/base/collections";
import { prisma } from "@/lib/base/prisma";
import { HOUR, MINUTE } from "@/lib/base/time";
import { DUTIES } from "@/lib/jobs/duties";
import { history } from "@/lib/simulator/history";
import { RECORDS, REGION } from "@/lib/simulator/records";
import { pointAwsAt } from "@/lib/simulator/simulator";
import { newGateway, play, script, TESTER, V1125, withWorker } from "@/lib/testing/kit";
import { program } from "@/lib/testing/programs";
import { logSourcesOf, startPolling } from "./log-sources";

let moto;
let logs;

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
