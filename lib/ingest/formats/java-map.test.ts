import * as fc from "fast-check";
import { expect, test } from "vitest";
import { META } from "@/lib/protocol/methods";
import { javaText } from "@/lib/simulator/records";
import { readJavaMessage } from "./java-map";

const _meta = { [META.version]: "2026-07-28", [META.clientInfo]: { name: "Acme, Inc. desk", version: "1.2" } };
const FAKE = `_meta={${META.version}=2099-01-01, ${META.clientInfo}={name=impostor}}`;
const call = (params) => javaText({ id: 1, method: "tools/call", params: { name: "t", ...params }, jsonrpc: "2.0" });
const versionIn = (text) => readJavaMessage(text).message.params?._meta?.[META.version];

const hostile = fc
  .array(fc.constantFrom("{", "}", "[", "]", ", ", "=", "a=", "x", "é\n", FAKE, "arguments={", "method=initialize"), {
    maxLength: 12,
  })
  .map((parts) => parts.join(""));

test("reads members in any order, with commas, equals signs and JSON in their values", () => {
  const text = javaText({
    params: { _meta: { ..._meta, baggage: "a.b=1,c.d=2" }, name: "t", arguments: { q: '{"a":[1,2]}' } },
    method: "tools/call",
  });
  expect(readJavaMessage(text)).toMatchObject({
    whole: true,
    message: { method: "tools/call", params: { name: "t", _meta: { ..._meta, baggage: "a.b=1,c.d=2" } } },
  });
});

test("a _meta inside the arguments is no _meta", () => {
  expect(readJavaMessage(call({ arguments: { text: FAKE } })).whole).toBe(true);
  expect(versionIn(call({ arguments: { text: FAKE } }))).toBeUndefined();
});

test.each([`x}, ${FAKE}, other={y`, `x}, ${FAKE}, arguments={y`, `x}, ${FAKE}}, more={y={z`, `x}, ${FAKE}`, "{{{"])(
  "doubts arguments that break out: %s",
  (text) => {
    expect(readJavaMessage(call({ arguments: { text } }))).toEqual({
      whole: false,
      message: { id: "1", method: "tools/call", params: { name: "t" } },
    });
  },
);

test("whatever the arguments hold, a _meta before them is read", async () => {
  await fc.assert(
    fc.asyncProperty(hostile, (text) => versionIn(call({ _meta, arguments: { text } })) === "2026-07-28"),
    { numRuns: 3000 },
  );
});

test("whatever the arguments hold, a _meta after them is read rightly or not at all", async () => {
  await fc.assert(
    fc.asyncProperty(hostile, (text) =>
      [undefined, "2026-07-28"].includes(versionIn(call({ arguments: { text }, _meta }))),
    ),
    { numRuns: 3000 },
  );
});

test("a body that is cut anywhere is not whole, and yields no part of a version", () => {
  const text = call({ _meta, arguments: { a: 1 } });
  for (let length = 0; length < text.length; length++) {
    expect(readJavaMessage(text.slice(0, length)).whole).toBe(false);
    expect([undefined, "2026-07-28"]).toContain(versionIn(text.slice(0, length)));
  }
});

test("deep nesting does not overflow the stack", () => {
  expect(readJavaMessage(`{params=${"{a=".repeat(200_000)}`).whole).toBe(false);
});
