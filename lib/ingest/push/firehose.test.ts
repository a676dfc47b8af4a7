import { gzipSync } from "node:zlib";
import { beforeAll, expect, test, vi } from "vitest";
import { POST as firehose } from "@/app/api/v1/ingest/firehose/route";
import { POST as upload } from "@/app/api/v1/ingest/route";
import { POST as finishUpload } from "@/app/api/v1/uploads/[uploadId]/finish/route";
import { POST as sendSightings } from "@/app/api/v1/uploads/[uploadId]/sightings/route";
import { POST as startUpload } from "@/app/api/v1/uploads/route";
import { POST as traces } from "@/app/v1/traces/route";
import { iso } from "@/lib/base/time";
import { jsonLines, MODERN, newGateway, play, recordsOf, START, script, withWorker } from "@/lib/testing/kit";
import { firehoseBody, ingestToken, post, subscriptionOf } from "@/lib/testing/requests";
import { toColumns } from "@/lib/traffic/blocks/codec";
import { probeMark } from "@/lib/traffic/probes";
import { LONGEST_PUSH, MAX_FIREHOSE_BYTES, MAX_PUSHES_IN_FLIGHT } from "../limits";
import { emptyReceipt } from "../receipt";
import { admit, pushSourcesOf } from "./push";

withWorker();

let token;
beforeAll(async () => {
  token = await ingestToken();
});

const deliver = (body, headers = {}) =>
  post(
    firehose,
    {
      "content-type": "application/json",
      "x-amz-firehose-protocol-version": "1.0",
      "x-amz-firehose-request-id": "delivery-1",
      "x-amz-firehose-source-arn": "arn:aws:firehose:eu-west-1:123456789012:deliverystream/gateway-logs",
      "x-amz-firehose-access-key": token,
      ...headers,
    },
    body,
  );
const recordsFor = ({ id }, sources?) =>
  recordsOf(play(script("app").discover().call(MODERN), { gateway: id }), sources);
const nameless = (requestId) => JSON.stringify({ time: iso(START), requestId, request: { method: "GET" } });

/** Firehose takes any other reply for a 500. */
async function replyOf(response) {
  const text = await response.text();
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(text)),
  });
  const { errorMessage, ...rest } = JSON.parse(text);
  expect(rest).toEqual({ requestId: "delivery-1", timestamp: expect.any(Number) });
  return [response.status, errorMessage];
}

test("takes plain, joined, empty and subscription records, gzipped or not, and counts a retry once", async () => {
  const gateway = await newGateway();
  const [first, ...others] = recordsFor(gateway, ["application"]);
  const control = gzipSync(
    '{"messageType":"CONTROL_MESSAGE","logEvents":[{"message":"CWL CONTROL MESSAGE: Checking"}]}',
  );
  const body = firehoseBody([
    JSON.stringify(first),
    "",
    jsonLines(others),
    control,
    subscriptionOf(recordsFor(gateway)),
  ]);
  expect(await replyOf(await deliver(body))).toEqual([200, undefined]);
  expect(await replyOf(await deliver(gzipSync(body), { "content-encoding": "gzip" }))).toEqual([200, undefined]);
  expect(await gateway.summary()).toMatchObject({ requests: 4, workingCalls: { [MODERN]: 2 } });
  expect(await pushSourcesOf(gateway.id)).toMatchObject([{ via: "firehose", name: "gateway-logs", lastProblem: null }]);
});

test("a broken record costs no other, and shows on the Sources page", async () => {
  const gateway = await newGateway();
  const damaged = subscriptionOf(recordsFor({ id: "lost" })).subarray(0, 12);
  const body = firehoseBody([
    '{"cut": [{"short',
    jsonLines(recordsFor(gateway)),
    damaged,
    jsonLines(recordsFor(gateway)),
  ]);
  expect((await deliver(body)).status).toBe(200);
  expect((await gateway.summary()).requests).toBe(4);
  expect((await pushSourcesOf(gateway.id))[0].lastProblem).toMatch(/damaged/);
});

test("a common attribute names the gateway; without one, Firehose is made to keep the batch", async () => {
  const gateway = await newGateway();
  const body = firehoseBody([nameless("a")]);
  expect(await replyOf(await deliver(body))).toEqual([400, expect.stringContaining("names no gateway")]);
  await deliver(body, {
    "x-amz-firehose-common-attributes": JSON.stringify({ commonAttributes: { gateway: gateway.id } }),
  });
  expect((await gateway.summary()).requests).toBe(1);
});

test("the largest legal batch is accepted, and nothing is ever answered 413", async () => {
  const gateway = await newGateway();
  const size = Math.floor((64 * 2 ** 20) / 10_000);
  const records = Array.from({ length: 10_000 }, (_, i) =>
    `${nameless(`r-${i}`).slice(0, -1)},"gateway":"${gateway.id}","padding":"`.padEnd(size - 2, "x").concat('"}'),
  );
  expect(await replyOf(await deliver(firehoseBody(records)))).toEqual([200, undefined]);
  expect((await gateway.summary()).requests).toBe(10_000);
  const tooLarge = gzipSync(Buffer.alloc(MAX_FIREHOSE_BYTES + 1, " "));
  expect(await replyOf(await deliver(tooLarge))).toEqual([400, expect.stringContaining("over 128 MiB")]);
});

test("refusals keep to the contract", async () => {
  expect((await replyOf(await deliver("{}", { "x-amz-firehose-access-key": "wrong" })))[0]).toBe(401);
  expect(await replyOf(await deliver("{"))).toEqual([400, "The body is not valid JSON."]);
  expect(await replyOf(await deliver('{"records":[{"data":1}]}'))).toEqual([
    400,
    expect.stringContaining("records.0.data"),
  ]);
  expect((await replyOf(await deliver(gzipSync(firehoseBody([])).subarray(0, 30))))[0]).toBe(400);
});

test("a token that is tied to a gateway reaches no other, by any route", async () => {
  const [own, other] = [await newGateway(), await newGateway()];
  const tied = await ingestToken(own.id);
  const headers = { authorization: `Bearer ${tied}`, "content-type": "application/json" };
  const mixed = `${jsonLines([...recordsFor(own, ["spans"]), ...recordsFor(other, ["spans"])])}${nameless("a")}`;

  expect((await deliver(firehoseBody([mixed]), { "x-amz-firehose-access-key": tied })).status).toBe(200);
  expect(await (await post(upload, headers, mixed)).json()).toMatchObject({
    accepted: 3,
    rejected: 2,
    gateways: [own.id],
  });
  const resource = { attributes: [{ key: "erawatch.gateway", value: { stringValue: other.id } }] };
  const logs = {
    resourceLogs: [{ resource, scopeLogs: [{ logRecords: [{ body: { stringValue: nameless("b") } }] }] }],
  };
  expect(await (await post(upload, headers, JSON.stringify(logs))).json()).toMatchObject({ accepted: 0, rejected: 1 });

  const { id: uploadId, rules } = await (await post(startUpload, headers, '{"name":"n"}')).json();
  expect(rules.onlyGateway).toBe(own.id);
  const finish = (receipt) =>
    post(finishUpload, headers, JSON.stringify({ receipt: { ...emptyReceipt(), ...receipt } }), "", { uploadId });
  const columns = toColumns([probeMark({ id: "r", at: START })]);
  const refused = [
    await post(upload, headers, mixed, `gateway=${other.id}`),
    await post(firehose, headers, firehoseBody([]), `gateway=${other.id}`),
    await post(traces, { ...headers, "x-erawatch-gateway": other.id }, "{}"),
    await post(sendSightings, headers, JSON.stringify({ gateway: other.id, columns }), "", { uploadId }),
    await finish({ gateways: [other.id] }),
    await finish({ gatewayUpdates: [{ gateway: other.id, at: iso(START), by: "someone" }] }),
  ];
  expect(refused.map(({ status }) => status)).toEqual(Array(6).fill(403));
  expect([(await own.summary()).requests, (await other.summary()).requests]).toEqual([3, 0]);
});

test("with the queue full it answers 503, and then recovers", async () => {
  const bodies = [];
  const held = Array.from({ length: MAX_PUSHES_IN_FLIGHT }, () =>
    deliver(new ReadableStream({ pull: (body) => new Promise(() => bodies.push(body)) }, { highWaterMark: 0 })),
  );
  await vi.waitFor(() => expect(bodies).toHaveLength(MAX_PUSHES_IN_FLIGHT), { timeout: 30_000 });
  const response = await deliver(firehoseBody([]));
  expect([response.headers.get("retry-after"), (await replyOf(response))[0]]).toEqual(["5", 503]);
  for (const body of bodies) body.close();
  await Promise.all(held);
  expect((await deliver(firehoseBody([]))).status).toBe(200);
});

test("a body that stops arriving gives up its place", async () => {
  vi.useFakeTimers();
  const stalled = admit(new ReadableStream(), 1, expect.unreachable);
  vi.advanceTimersByTime(LONGEST_PUSH);
  vi.useRealTimers();
  await expect(stalled).rejects.toThrow(/too long/);
});
