import { rememberingLast } from "../formats/memo";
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
  ].join(""),
);
const IDS = new RegExp(
  String.raw`^"account_id":"${PLAIN}","request_id":"(${PLAIN})","trace_id":"(${PLAIN})","span_id":"(\w{16})"(?:\}|,"resource":\{)`,
);

/** Longer lines could exhaust the pattern's stack. */
const MAX_LENGTH = 65_536;

interface Ids {
  /** All of them, as they stand in the line. */
  text: string;
  requestId: string;
  traceId: string;
  /** The second half closes with the span id again. */
  ending: string;
  /** Lines from before 2026 have no second half. */
  isLast: boolean;
}

let lastIds: Ids | undefined;

/** The lines of a request mostly follow each other, and then share these strings, which makes every later look-up quick. */
function idsAt(line: string, at: number): Ids | undefined {
  if (lastIds && line.slice(at, at + lastIds.text.length) === lastIds.text) return lastIds;
  const [text, requestId, traceId = "", spanId] = IDS.exec(line.slice(at)) ?? [];
  lastIds =
    text && requestId && spanId
      ? { text, requestId, traceId, ending: `${spanId}"}`, isLast: text.endsWith("}") }
      : undefined;
  return lastIds;
}

/** A line that was cut lacks its ending, unless another record follows on it, whose `isError` gives it away. */
function endsWhole(line: string, from: number, { ending, isLast }: Ids): boolean {
  const end = line.length - (line.charCodeAt(line.length - 1) === 0x0d ? 1 : 0);
  return line.endsWith(ending, end) && (isLast ? end === from : !line.includes('Error":', from));
}

const unescaped = (text: string | undefined): string | undefined =>
  text?.includes("\\") ? JSON.parse(`"${text}"`) : text;

const shared = rememberingLast((text: string | undefined) => text);

export function matchLogLine(line: string): Json | undefined {
  const match = line.length <= MAX_LENGTH ? FIRST_HALF.exec(line) : null;
  const ids = match && idsAt(line, match[0].length);
  if (!ids || !endsWhole(line, match[0].length + ids.text.length, ids)) return undefined;
  return {
    resource_arn: shared(match[1]),
    event_timestamp: Number(match[2]),
    body: {
      isError: match[3] !== undefined,
      log: match[4],
      requestBody: unescaped(match[5]),
      responseBody: unescaped(match[6]),
    },
    request_id: ids.requestId,
    trace_id: ids.traceId,
  };
}
