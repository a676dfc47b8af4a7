import type { Json } from "../formats/values";

/*
 * Application logs are most of what is ingested, and AWS writes every line in one layout, half of which repeats
 * the other half. One pattern takes the needed fields several times faster than JSON.parse builds all of them.
 * It matches only valid JSON, and gives the same values; any other line is parsed the ordinary way.
 */

const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const ESCAPED = String.raw`${PLAIN}(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})${PLAIN})*`;
const NUMBER = "(?:0|[1-9][0-9]*)";
const FLAT_OBJECT = String.raw`\{"${PLAIN}":"${PLAIN}"(?:,"${PLAIN}":"${PLAIN}")*\}`;

const LINE = new RegExp(
  [
    String.raw`^\{"resource_arn":"(${PLAIN})","event_timestamp":(${NUMBER}),`,
    String.raw`"body":\{"isError":(true|false),"log":"(${PLAIN})",(?:"(requestBody|responseBody)":("${ESCAPED}"),)?"id":"${PLAIN}"\},`,
    `"account_id":"${PLAIN}","request_id":"(${PLAIN})","trace_id":"(${PLAIN})","span_id":"${PLAIN}"`,
    String.raw`(?:,"resource":\{"attributes":${FLAT_OBJECT}\},"attributes":${FLAT_OBJECT},"timeUnixNano":${NUMBER},`,
    String.raw`"severityNumber":${NUMBER},"severityText":"${PLAIN}","traceId":"${PLAIN}","spanId":"${PLAIN}")?\}\r?$`,
  ].join(""),
);

/** Longer lines could exhaust the pattern's stack. */
const MAX_LENGTH = 65_536;

export function matchLogLine(line: string): Json | undefined {
  const match = line.length <= MAX_LENGTH ? LINE.exec(line) : null;
  if (!match?.[7]) return undefined;
  const quoted = match[6];
  const content = quoted?.includes("\\") ? JSON.parse(quoted) : quoted?.slice(1, -1);
  return {
    resource_arn: match[1],
    event_timestamp: Number(match[2]),
    body: {
      isError: match[3] === "true",
      log: match[4],
      requestBody: match[5] === "requestBody" ? content : undefined,
      responseBody: match[5] === "responseBody" ? content : undefined,
    },
    request_id: match[7],
    trace_id: match[8],
  };
}
