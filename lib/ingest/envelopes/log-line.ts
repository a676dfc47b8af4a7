import type { Json } from "../formats/values";

/*
 * Application logs are most of what is ingested, and AWS writes every line in one layout, whose second half repeats
 * the first. One pattern takes the needed fields from the first half, several times faster than JSON.parse builds
 * all of them, and gives the same values. Any other line is parsed the ordinary way.
 */

const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const ESCAPED = String.raw`${PLAIN}(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})${PLAIN})*`;

const FIRST_HALF = new RegExp(
  [
    String.raw`^\{"resource_arn":"(${PLAIN})","event_timestamp":([1-9][0-9]*),`,
    String.raw`"body":\{"isError":(?:false|(true)),"log":"(${PLAIN})",`,
    String.raw`(?:"requestBody":"(${ESCAPED})",|"responseBody":"(${ESCAPED})",)?"id":"${PLAIN}"\},`,
    `"account_id":"${PLAIN}","request_id":"(${PLAIN})","trace_id":"(${PLAIN})","span_id":"([0-9a-f]{16})"`,
    String.raw`(?:\}\r?$|(,)"resource":\{)`,
  ].join(""),
);

/** Longer lines could exhaust the pattern's stack. */
const MAX_LENGTH = 65_536;

/** The second half closes with the span id again. A line that was cut does not, unless another record follows on it. */
function endsWhole(line: string, from: number, spanId: string): boolean {
  const end = line.length - (line.charCodeAt(line.length - 1) === 0x0d ? 1 : 0);
  return line.endsWith('"}', end) && line.endsWith(spanId, end - 2) && !line.includes('_arn":', from);
}

const unescaped = (text: string | undefined): string | undefined =>
  text?.includes("\\") ? JSON.parse(`"${text}"`) : text;

export function matchLogLine(line: string): Json | undefined {
  const match = line.length <= MAX_LENGTH ? FIRST_HALF.exec(line) : null;
  if (!match?.[7] || (match[10] && !endsWhole(line, match[0].length, match[9] ?? ""))) return undefined;
  return {
    resource_arn: match[1],
    event_timestamp: Number(match[2]),
    body: {
      isError: match[3] !== undefined,
      log: match[4],
      requestBody: unescaped(match[5]),
      responseBody: unescaped(match[6]),
    },
    request_id: match[7],
    trace_id: match[8],
  };
}
