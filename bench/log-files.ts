import { createWriteStream, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { DAY, floorTo, hourOf, iso, MINUTE } from "@/lib/base/time";
import { history } from "@/lib/simulator/history";
import { RECORDS } from "@/lib/simulator/records";
import { FLEET } from "./fleet";

const BYTES_PER_REQUEST = { application: 3450, cloudtrail: 1000 };
const STREAM = "BedrockAgentCoreGateway_ApplicationLogs";

type Events = Iterable<{ timestamp: number; message: string }>;

/** Flushed, or the disk would still be busy with it while the clock runs. */
const writeText = (path: string, text: Iterable<string>): Promise<void> =>
  pipeline(text, createWriteStream(path, { highWaterMark: 2 ** 20, flush: true }));

function* lines(events: Events, prefixAt: (time: number) => string = () => ""): Generator<string> {
  for (const { timestamp, message } of events) yield `${prefixAt(timestamp)}${message}\n`;
}

function* eventList(events: Events): Generator<string> {
  let separator = '{\n    "events": [\n';
  for (const event of events) {
    yield separator + JSON.stringify({ logStreamName: STREAM, ...event }, null, 4).replace(/^/gm, "        ");
    separator = ",\n";
  }
  yield "\n    ]\n}\n";
}

/** The forms in which people export logs. */
const FORMS = {
  lines: (path: string, events: Events) => writeText(path, lines(events)),
  tail: (path: string, events: Events) =>
    writeText(
      path,
      lines(events, (time) => `${iso(time).replace("Z", "000+00:00")} ${STREAM} `),
    ),
  eventList: (path: string, events: Events) => writeText(path, eventList(events)),
  async trailFolder(path: string, events: Events) {
    mkdirSync(path);
    for (const [start, own] of Map.groupBy(events, ({ timestamp }) => floorTo(timestamp, 5 * MINUTE)))
      writeFileSync(join(path, `${start}.json.gz`), gzipSync(`{"Records":[${own.map(({ message }) => message)}]}`));
  },
};

export interface Log {
  source: keyof typeof BYTES_PER_REQUEST;
  form: keyof typeof FORMS;
  /** Of the records alone. */
  megabytes: number;
}

/** Writes a week of a gateway's traffic. Returns the number of its requests. */
export async function writeLog(path: string, gateway: string, { source, form, megabytes }: Log): Promise<number> {
  const to = hourOf(Date.now());
  const requests = (megabytes * 1e6) / BYTES_PER_REQUEST[source];
  const week = { gateway, from: to - 7 * DAY, to, requests, modernSince: to - 5 * DAY, personas: FLEET };
  let written = 0;
  function* events(): Events {
    for (const call of history(week)) {
      written++;
      for (const record of RECORDS[source](call)) yield { timestamp: call.time, message: JSON.stringify(record) };
    }
  }
  await FORMS[form](path, events());
  return written;
}
