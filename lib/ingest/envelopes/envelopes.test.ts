import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { iso } from "@/lib/base/time";
import { jsonLines, MODERN, parse, play, recordsOf, START, script, streamOf, V1125 } from "@/lib/testing/kit";
import { MAX_RECORD_BYTES } from "../limits";
import parsePieces from "../parse-pieces";
import { matchLogLine } from "./log-line";
import { split } from "./split";

const records = recordsOf(play(script('Café "№1", {beta}').discover().call(MODERN).initialize(V1125).call(V1125)));
const lines = records.map((record) => JSON.stringify(record));
const stamp = iso(START);
const events = (messages = lines) => messages.map((message, i) => ({ timestamp: START, message, eventId: String(i) }));
const subscription = (messages) =>
  JSON.stringify({ messageType: "DATA_MESSAGE", subscriptionFilters: ["all"], logEvents: events(messages) });
const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
const each = (format, separator = "\n") => lines.map(format).join(separator);
const pretty = (value, indent = 4) => JSON.stringify(value, null, indent);

const ENVELOPES = {
  "no last newline": lines.join("\n"),
  "BOM, CRLF and empty lines": `\uFEFF\r\n${lines.join("\r\n\r\n")}\r\n`,
  "no separator": lines.join(""),
  "no separator, on two lines": `${lines.slice(0, 5).join("")}\n${lines.slice(5).join("")}\n`,
  array: JSON.stringify(records),
  "indented array": pretty(records),
  "array with an item a line": `[\n${lines.join(",\n")}\n]\n`,
  "array of messages": pretty(lines),
  "messages as text": `${lines.join("\t")}\n`,
  "rows of time and message": pretty(lines.map((line) => [START, line])),
  "console copy": records.map((record) => pretty(record)).join("\n"),
  "indented by nothing": records.map((record) => pretty(record).replace(/^ +/gm, "")).join("\n"),
  "filter-log-events": pretty({ events: events(), searchedLogStreams: [], nextToken: "t" }),
  "two pages of it": [lines.slice(0, 3), lines.slice(3)]
    .map((page) => pretty({ events: events(page), nextToken: "t" }))
    .join("\n"),
  "filter-log-events as text": each((line, i) => `EVENTS\t${i}\t${START}\tstream\t${line}\t${START}`),
  tail: each((line) => `${stamp} stream ${line}`),
  "tail, with CR alone": each((line) => `${stamp} stream ${line}`, "\r"),
  "copied from a web page": lines.join("\n").replaceAll(" ", "\u00a0"),
  "tail, short": each((line) => `${stamp.slice(0, 19)} ${line}`),
  "tail, coloured": each((line) => `\x1b[32m${stamp}\x1b[0m \x1b[36mstream\x1b[0m ${line}`),
  "tail, json": records.map((record) => `\x1b[32m${stamp}\x1b[0m \x1b[36mstream\x1b[0m \n${pretty(record)}`).join("\n"),
  "get-query-results": pretty({
    results: lines.map((value) => [
      { field: "@message", value },
      { field: "@ptr", value: "p" },
    ]),
    statistics: {},
  }),
  "Insights JSON": pretty(records.map((record, i) => ({ "@timestamp": stamp, "@message": i % 2 ? record : lines[i] }))),
  "Insights CSV": `@timestamp,@message\n${each((line) => `2027-01-01 00:00:00.120,${quoted(line)}`)}`,
  "CSV from a spreadsheet": `\uFEFFGateway export;\r\n;\r\n@Message;@Timestamp\r\n${each((line) => `${quoted(line)};01/02/2027 00:00`, "\r\n;\r\n")}\r\n`,
  "tab-separated": `timestamp\tmessage\n${each((line) => `${START}\t${line}`)}`,
  "CSV with indented cells": `@message\n${records.map((record) => quoted(pretty(record))).join("\n")}`,
  "a container's log": jsonLines(lines.map((line) => ({ log: `${line}\n`, stream: "stdout", time: stamp }))),
  "CloudTrail file": gzipSync(JSON.stringify({ Records: records })),
  "gzip members, gzipped again": gzipSync(
    Buffer.concat([lines.slice(0, 4), lines.slice(4)].map((part) => gzipSync(subscription(part)))),
  ),
  "Lambda event": JSON.stringify({ awslogs: { data: gzipSync(subscription(lines)).toString("base64") } }),
  base64: `${gzipSync(subscription(lines)).toString("base64")}\n`,
  "several envelopes joined": `${jsonLines(records.slice(0, 3))}${pretty({ events: events(lines.slice(3, 6)) })}\n\uFEFF${pretty(records.slice(6))}`,
};

describe.each(Object.entries(ENVELOPES))("%s", (_, content) => {
  test("gives the same as plain lines", async () => {
    expect(await parse(content)).toEqual(await parse(jsonLines(records)));
  });

  test("gives every record wherever the batches are cut", async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: 3000 }), async (batchBytes) => {
        const total = { accepted: 0, records: 0 };
        for await (const pieces of split(streamOf(content), expect.unreachable, batchBytes)) {
          const { receipt } = parsePieces(pieces);
          total.accepted += receipt.accepted;
          total.records += receipt.records;
        }
        expect(total).toEqual({ accepted: records.length, records: records.length });
      }),
      { numRuns: 12 },
    );
  });
});

test("a file large enough for the parsing threads keeps its positions", async () => {
  const many = Array.from({ length: 4000 }, (_, i) => (i === 3500 ? "{broken" : lines[i % lines.length]));
  expect((await parse(many.join("\n"))).receipt).toMatchObject({
    accepted: 3999,
    problems: [{ record: 3501, line: 3501 }],
  });
});

test("a line that is cut anywhere costs that record alone", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.nat(lines.length - 1),
      fc.nat(),
      fc.constantFrom("", `${stamp} stream `),
      async (which, at, prefix) => {
        const damaged = lines.map(
          (line, i) => prefix + (i === which ? line.slice(0, 1 + (at % (line.length - 1))) : line),
        );
        const { receipt } = await parse(damaged.join("\n"));
        expect(receipt).toMatchObject({
          accepted: lines.length - 1,
          rejected: 1,
          problems: [{ record: which + 1, line: which + 1 }],
        });
      },
    ),
    { numRuns: 500 },
  );
});

test("an indented record that is cut costs that record alone", async () => {
  const blocks = records.map((record, i) => (i === 2 ? pretty(record).slice(0, 200) : pretty(record)));
  expect((await parse(blocks.join("\n"))).receipt).toMatchObject({
    accepted: lines.length - 1,
    rejected: 1,
    problems: [{ record: 3 }],
  });
});

test("gzip that is cut short keeps what came before, and says so", async () => {
  const whole = gzipSync(jsonLines(Array.from({ length: 200 }, () => records).flat()));
  const { receipt } = await parse(whole.subarray(0, whole.length - 200));
  expect(receipt.accepted).toBeGreaterThan(190 * records.length);
  expect(receipt.problems.at(-1).reason).toMatch(/cut short or damaged/);
});

test("health checks are skipped, and empty files are no error", async () => {
  const control = JSON.stringify({
    messageType: "CONTROL_MESSAGE",
    logEvents: [{ message: "CWL CONTROL MESSAGE: Checking health." }],
  });
  expect((await parse(control)).receipt).toMatchObject({ records: 1, skipped: 1 });
  for (const empty of ["", "\n", "[]", '{"events": []}']) expect((await parse(empty)).receipt.records).toBe(0);
});

test("a record that names no gateway asks for one", async () => {
  const { receipt } = await parse(jsonLines([{ time: stamp, request: { method: "GET" } }]), null);
  expect(receipt.problems[0].reason).toMatch(/names no gateway/);
});

test.each([
  [Buffer.concat([Buffer.from("PAR1"), Buffer.alloc(60)]), /PARQUET file.*output format to json/],
  [Buffer.from(`\uFEFF${lines[0]}`, "utf16le"), /UTF-16/],
  ['h2 2027-01-01T00:00:00.1Z app/lb/1 192.0.2.1:1 "POST https://x/mcp HTTP/2.0"\n', /load balancer.*WAF/],
  ["@timestamp,request_id\n2027-01-01,1\n", /without the @message column/],
  ['{"name":"a-package"}', /JSON of another kind/],
  ["<!doctype html><p>Sign in</p>", /HTML/],
])("says what an unknown file looks like: %#", async (content, message) => {
  await expect(parse(content)).rejects.toThrow(message);
});

describe("limits", () => {
  const around = (middle) => parse(`${lines[0]}\n${middle}\n${lines[1]}\n`);

  test("a record over the size limit is rejected and the rest is kept", async () => {
    for (const middle of [
      JSON.stringify({ a: "x".repeat(MAX_RECORD_BYTES * 1.2) }),
      "x".repeat(MAX_RECORD_BYTES * 1.2),
    ]) {
      expect((await around(middle)).receipt).toMatchObject({
        accepted: 2,
        problems: [{ line: 2, reason: expect.stringMatching(/16 MiB/) }],
      });
    }
  });

  test("so is one that is nested too deeply", async () => {
    const { receipt } = await around(`${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`);
    expect(receipt).toMatchObject({ accepted: 2, problems: [{ reason: expect.stringMatching(/nested/) }] });
  });

  test("a decompression bomb is refused", async () => {
    const member = gzipSync(Buffer.alloc(2 ** 24, " "));
    await expect(parse(gzipSync(Buffer.concat(Array(500).fill(member))))).rejects.toThrow(/expands to more than/);
  });

  test("endless layers are refused", async () => {
    await expect(
      parse(
        Array(9)
          .fill(0)
          .reduce((bytes) => gzipSync(bytes), lines[0]),
      ),
    ).rejects.toThrow(/compressed more than/);
  });

  test("an endless stream of something else is given up on", async () => {
    function* endless() {
      for (;;) yield Buffer.from("not a log\n".repeat(10_000));
    }
    await expect(parse(Readable.from(endless()))).rejects.toThrow(/plain text/);
  });
});

describe("the shortcut for log lines", () => {
  const logLines = lines.filter((line) => line.startsWith('{"resource_arn"'));

  test("agrees with JSON.parse on the half that it reads", async () => {
    expect(logLines.map(matchLogLine)).not.toContain(undefined);
    const edit = fc.tuple(
      fc.nat(),
      fc.nat(3),
      fc.constantFrom("", '"', "\\", "\\n", "\\u00e9", "}", ",", "0", "\t", "é", '","request_id":"x'),
    );
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...logLines), edit, (line, [position, length, text]) => {
        const at = position % line.indexOf('"resource":');
        const edited = line.slice(0, at) + text + line.slice(at + length);
        const matched = matchLogLine(edited);
        if (matched) expect(JSON.parse(edited)).toMatchObject(JSON.parse(JSON.stringify(matched)));
      }),
      { numRuns: 5000 },
    );
  });

  test("takes no line that is cut, or that another record follows", () => {
    const [line] = logLines;
    for (let at = 1; at <= line.length; at++) {
      const followers = at < line.length ? ["", ...lines] : lines;
      expect(followers.filter((follower) => matchLogLine(line.slice(0, at) + follower))).toEqual([]);
    }
  });
});
