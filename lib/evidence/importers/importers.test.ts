import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isRefusal } from "@/lib/base/errors";
import { MODERN, V1125 } from "@/lib/testing/kit";
import { BUILT_IN } from "../catalogue";
import { importResults } from "../schemas";
import { statusOf, worstOfEach } from "../status";
import { readImport } from "./import";

const CLIENT = { client: { name: "agent" }, build: "1.0.0" };
const read = (files, more = {}) =>
  readImport(
    importResults.body.parse({
      version: MODERN,
      files: Object.entries(files).map(([path, text]) => ({ path, text })),
      ...more,
    }),
    BUILT_IN,
  );
const outcomesOf = ([{ results }]) =>
  Object.fromEntries(worstOfEach(results).map((each) => [each.scenario, each.outcome]));

describe("the conformance suite", () => {
  const folder = (name, checks, minute = 10) => ({
    [`out/${name}-2026-12-30T09-${minute}-00-000Z/checks.json`]: JSON.stringify(
      [...checks, ["wire-schema-valid", "SUCCESS"]].map(([id, status, errorMessage, details]) => ({
        ...{ id, status, errorMessage, details },
        timestamp: `2026-12-30T09:${minute}:00.000Z`,
      })),
    ),
  });

  test("missing fixtures are not testable, and neither they nor skips are passes", () => {
    const runs = read({
      ...folder("server-tools-list", [
        ["tools-list", "SUCCESS"],
        ["tools-list-deterministic-order", "FAILURE", "Order differs"],
      ]),
      ...folder("server-tools-call-simple-text", [["call", "FAILURE", "Failed: Tool test_simple_text not found"]]),
      ...folder("server-prompts-list", [["prompts-list", "FAILURE", "Failed: Method not found"]]),
      ...folder("server-server-stateless", [
        ["sep-2575-server-implements-discover", "FAILURE", "Method not found"],
        ["sep-2575-missing-capability-http-400", "FAILURE", "Not testable: no diagnostic tool"],
        ["sep-2575-http-server-header-mismatch-400", "SUCCESS"],
        ["sep-2575-http-server-header-mismatch-400", "FAILURE", "Wrong code"],
      ]),
      ...folder("server-input-required-result-vacuous", [
        ["x", "SUCCESS", undefined, { error: { message: "Tool t not found" } }],
      ]),
      ...folder("server-input-required-result-later-step", [["y", "FAILURE", "Prerequisite failed"]]),
      ...folder("server-sse", [
        ["z", "SKIPPED"],
        ["note", "INFO"],
      ]),
    });
    expect(runs).toMatchObject([{ way: "conformance", testedAt: Date.parse("2026-12-30T09:10Z") }]);
    expect(outcomesOf(runs)).toEqual({
      "tool-listing": "passed",
      "stable-order": "failed",
      "tool-call": "notTestable",
      "conformance:prompts-list": "notTestable",
      discovery: "failed",
      "error-32021": "notTestable",
      "error-32020": "failed",
      "conformance:input-required-result-vacuous": "notTestable",
      "conformance:input-required-result-later-step": "notTestable",
      "conformance:sse": "skipped",
    });
  });

  test("a client passes by its call and its headers, and only a scenario's latest run counts", () => {
    const files = {
      ...folder("tools_call", [["tool-add-numbers", "FAILURE"]], 10),
      ...folder("tools_call", [["tool-add-numbers", "SUCCESS"]], 20),
      ...folder("request-metadata", [["sep-2575-http-client-sends-version-header", "SUCCESS"]]),
    };
    expect(statusOf(read(files, CLIENT)[0].results, "client", MODERN)).toBe("passed");
    expect(() => read(files)).toThrow("it tests a client");
    expect(() => read(files, { ...CLIENT, version: V1125 })).toThrow("say nothing of 2025-11-25");
    expect(() => read(files, { ...CLIENT, version: undefined })).toThrow("which protocol version");
  });
});

test("JUnit tests name scenarios in three ways, and their output is not kept", () => {
  const runs = read(
    {
      "report.xml": `<?xml version="1.0"?>
      <testsuites><testsuite timestamp="2026-12-30T09:00:00"><testsuite>
        <testcase name="test_tool_call"><system-out>a secret</system-out></testcase>
        <testcase name="reads progress [streaming]"><failure message="1 &lt; 2&#10;at once">a secret</failure></testcase>
        <testcase name="retry"><properties><property name="scenario" value="interrupted-call"/></properties><skipped/></testcase>
        <testcase classname="Suite" name="007"><error/></testcase>
        <testcase name="[tasks]" status="notrun"/>
      </testsuite></testsuite></testsuites>`,
    },
    CLIENT,
  );
  expect(outcomesOf(runs)).toEqual({
    "tool-call": "passed",
    streaming: "failed",
    "interrupted-call": "skipped",
    "junit:Suite 007": "failed",
    tasks: "skipped",
  });
  expect(runs[0].testedAt).toBe(Date.parse("2026-12-30T09:00Z"));
  expect(JSON.stringify(runs[0].results)).toContain("1 < 2 at once");
  expect(JSON.stringify(runs)).not.toContain("secret");
});

const CLEAN =
  "client,build,version,scenario,outcome,date\nagent,1.10,2026-07-28,tool-call,passed,2026-12-30\nagent,1.10,2026-07-28,streaming,not testable,2026-12-30\n";

test.each([
  "\uFEFFMCP tests;;\r\n;;\r\nResult;Scenario;Date;Client;Build;Protocol version\r\nPASS;Tool call;30.12.2026;agent;1.10;28.07.2026\r\n;;;;;\r\nN/A;STREAMING;30.12.26;agent;1.10;28.07.26\r\n",
  'client\tbuild\tversion\tscenario\toutcome\ttested_at\nagent\t1.10\t7/28/2026\ttool_call\tPassed\t"Dec 30, 2026"\nagent\t1.10\t28-Jul-26\tstreaming\tNot-Testable\t12/30/2026 12:00 AM',
])("a CSV file as people save it reads as a clean one: %#", (text) => {
  const [clean] = read({ "a.csv": CLEAN }, { version: undefined });
  expect(clean).toMatchObject({
    build: "1.10",
    version: MODERN,
    testedAt: Date.parse("2026-12-30"),
    results: { length: 2 },
  });
  expect(read({ "a.csv": text }, { version: undefined })).toEqual([clean]);
});

test.each([
  [
    "a.csv",
    CLEAN.replace("2026-12-30", "01/02/2026"),
    "a.csv: Line 2, testedAt: 01/02/2026 may be 2026-01-02 or 2026-02-01",
  ],
  ["a.csv", CLEAN.replace("2026-12-30", "2026-02-30"), "Line 2, testedAt: is no date"],
  ["a.csv", CLEAN.replace("2026-12-30", "2099-01-01"), "Line 2: The time of the test"],
  ["a.csv", CLEAN.replace("passed", "maybe"), "Line 2, outcome: maybe is not passed, failed"],
  ["a.csv", CLEAN.replace("streaming", "dancing"), "Line 3, scenario: dancing is not in the catalogue"],
  ["a.csv", CLEAN.replace("1.10", ""), "Line 2: Evidence belongs to one build"],
  ["a.csv", CLEAN.replace("agent,1.10", ","), "Line 2: Name a client"],
  ["a.csv", "scenario,outcome\n", "hold no results"],
  ["a.txt", "Some notes", "No header row"],
  ["a.xml", "  ", "a.xml is empty"],
  ["a.xml", "<testsuite><testcase name='a'>", "not valid XML"],
  ["a.xml", "<html></html>", "no testsuite"],
  ["a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "declares entities"],
  ["a.xml", "<testsuite>".repeat(500) + "</testsuite>".repeat(500), /nest/i],
  ["checks.json", "[]", "bring the folder"],
  ["server-a/checks.json", '[{"id":"a","status":"SUCC', "not valid JSON"],
  ["server-a/checks.json", '[{"id":"a","status":"GREEN"}]', "check 1 has no valid status"],
  ["server-a/checks.json", "{}", "not the suite's list"],
])("%s names its fault: %#", (path, text, fault) => {
  expect(() => read({ [path]: text })).toThrow(fault);
});

test("a damaged file is read or refused, and never crashes the reader", async () => {
  const files = [
    ["a.csv", CLEAN],
    [
      "a.xml",
      '<testsuite timestamp="2026-12-30T09:00:00"><testcase name="[tasks]"><failure message="a"/></testcase></testsuite>',
    ],
    [
      "server-a/checks.json",
      '[{"id":"a","status":"FAILURE","timestamp":"2026-12-30T09:00:00Z","details":{"error":{"message":"b"}}}]',
    ],
  ];
  const junk = fc.oneof(
    fc.string({ unit: "binary", maxLength: 5 }),
    fc.constantFrom("\0", "\ud800", "__proto__", "&#0;", '"', ","),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), fc.nat(160), fc.nat(8), junk, ([path, text], at, length, inserted) => {
      try {
        for (const { results } of read({ [path]: text.slice(0, at) + inserted + text.slice(at + length) }))
          expect(JSON.stringify(results)).not.toMatch(/\\u0000|\\ud[89ab]/);
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
    }),
    { numRuns: 600 },
  );
});
