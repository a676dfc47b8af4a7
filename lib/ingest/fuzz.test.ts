import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isRefusal } from "@/lib/base/errors";
import { iso } from "@/lib/base/time";
import { PRIVATE_TEXT } from "@/lib/simulator/script";
import { MODERN, play, recordsOf, START, script, streamOf, V1125 } from "@/lib/testing/kit";
import { toColumns } from "@/lib/traffic/blocks/codec";
import { columnsSchema } from "@/lib/traffic/blocks/schemas";
import parsePieces from "./parse-pieces";
import { readFile } from "./read-file";
import { receiptSchema } from "./schemas";

const numRuns = 1500 * Number(process.env.RUNS ?? 1);
const time = iso(START);
const attributes = Object.entries({
  "mcp.method.name": "tools/call",
  "error.type": "-32022",
  "mcp.client.name": "app",
}).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const span = {
  traceId: "ab".repeat(16),
  spanId: "cd".repeat(8),
  kind: 3,
  startTimeUnixNano: `${START}000000`,
  attributes,
  status: { code: 2, message: "m" },
};
const body = JSON.stringify({ method: "tools/call", params: { name: "find", arguments: { key: PRIVATE_TEXT } } });
const RECORDS = [
  ...recordsOf(play(script("app").discover().call(MODERN).initialize(V1125))),
  {
    time,
    request: { method: "POST", headers: { "user-agent": "node" }, body },
    response: { status: 200, headers: {}, body: "data: {}" },
  },
  {
    time,
    status: "200",
    http_method: "POST",
    path: "/mcp",
    mcp_protocol_version: V1125,
    mcp_method: "tools/call",
    mcp_name: "=?base64?YQ==?=",
    duration_ms: 1,
  },
  {
    started_at: START,
    request: { uri: "/mcp", headers: {} },
    response: { status: 200 },
    latencies: {},
    ai: { mcp: { rpc: [{ payload: { request: body } }] } },
  },
  { resourceSpans: [{ resource: { attributes }, scopeSpans: [{ scope: { name: "s" }, spans: [span] }] }] },
  {
    resourceLogs: [
      { resource: { attributes }, scopeLogs: [{ logRecords: [{ attributes, body: { stringValue: "{}" } }] }] },
    ],
  },
].map((record) => JSON.stringify(record));
const TEXTS = [
  ...RECORDS,
  `${time}\tinfo\trequest src.addr=a http.method=POST http.status=400 protocol=mcp error="mcp: a \\"b\\"" added={"a": [1]} duration=1ms`,
  `@timestamp,@message\n1,"${RECORDS[0].replaceAll('"', '""')}"`,
  `{"events": [\n${JSON.stringify({ message: RECORDS[0] })}\n]}`,
];

/** Whatever comes in, there is a receipt that adds up or a refusal, and all that is kept can be stored. */
async function expectSound(content) {
  const keep = async (_, sightings) => expect(columnsSchema.safeParse(toColumns(sightings)).error).toBeUndefined();
  const receipt = await readFile(streamOf(content), { gateway: "given", keep }).catch((error) => {
    if (!isRefusal(error)) throw error;
    expect(error.message).not.toContain(PRIVATE_TEXT);
  });
  if (!receipt) return;
  expect(receiptSchema.safeParse(receipt).error).toBeUndefined();
  expect(receipt.accepted + receipt.skipped + receipt.rejected).toBe(receipt.records);
  expect(JSON.stringify(receipt)).not.toContain(PRIVATE_TEXT);
}

test("text that is damaged anywhere", async () => {
  const inserts = fc.oneof(
    fc.constantFrom(...'{}[]",\\=\n\r\0 ', "", "\ufeff", "\ud800", "\\ud800", "\\u0000", "H4sI", '"events":['),
    fc.constantFrom(...TEXTS),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(20), inserts), { minLength: 1, maxLength: 4 });
  const edited = (text, [at, length, insert]) =>
    text.slice(0, at % (text.length + 1)) + insert + text.slice((at % (text.length + 1)) + length);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...TEXTS), edits, (text, changes) => expectSound(changes.reduce(edited, text))),
    { numRuns },
  );
}, 600_000);

test("any value in any field", async () => {
  const odd = fc.constantFrom(
    { toString: 1, valueOf: 1 },
    [{ toString: 1 }],
    1e308,
    -1,
    0.5,
    "x".repeat(5000),
    " a\0\ud800 ",
    null,
    [],
    "constructor",
  );
  const replaced = (record, which, value) => {
    let count = 0;
    JSON.parse(record, () => void count++);
    let index = 0;
    return JSON.stringify(JSON.parse(record, (_, original) => (index++ === which % count ? value : original)));
  };
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...RECORDS), fc.nat(), fc.oneof(odd, fc.jsonValue()), (record, which, value) =>
      expectSound(replaced(record, which, value)),
    ),
    { numRuns },
  );
}, 600_000);

test("any bytes as protobuf", async () => {
  const field = fc.letrec((tie) => ({
    message: fc.array(tie("field"), { maxLength: 3 }).map((fields) => fields.flat().slice(0, 127)),
    field: fc
      .tuple(
        fc.constantFrom(1, 1, 2, 2, 5, 6, 9),
        fc.oneof({ maxDepth: 7 }, fc.array(fc.nat(255), { maxLength: 4 }), tie("message"), tie("message")),
      )
      .map(([number, bytes]) => [(number << 3) | 2, bytes.length, ...bytes]),
  })).field;
  await fc.assert(
    fc.asyncProperty(field, fc.constantFrom("traces", "logs"), (bytes, signal) => {
      const { receipt } = parsePieces({ bytes: Uint8Array.from(bytes), otlp: { signal, isProtobuf: true } });
      expect(receipt.accepted + receipt.skipped + receipt.rejected).toBe(receipt.records);
    }),
    { numRuns },
  );
}, 600_000);
