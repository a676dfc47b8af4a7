import { fingerprintOf } from "./fingerprint";
import type { Reading } from "./format";
import { text, traceId, versionText } from "./values";

/** The only headers that are looked at. */
const LISTED = ["host", "user-agent", "mcp-protocol-version", "mcp-session-id", "traceparent"] as const;
export type ListedHeaders = Partial<Record<(typeof LISTED)[number], string>>;

const isListed = (name: string): name is keyof ListedHeaders => (LISTED as readonly string[]).includes(name);

const REDACTED = "REDACTED";

/** A repeated header is joined with commas, as the gateway sees it. */
export function listedHeaders(pairs: Iterable<[name: unknown, value: unknown]>): ListedHeaders {
  const headers: ListedHeaders = {};
  for (const [given, value] of pairs) {
    const name = String(given).toLowerCase();
    if (!isListed(name) || value == null) continue;
    const values = Array.isArray(value) ? value.join(", ") : String(value);
    headers[name] = headers[name] === undefined ? values : `${headers[name]}, ${values}`;
  }
  return headers;
}

const shown = (value: string | undefined): string | undefined => (value === REDACTED ? undefined : value);

export function readHeaders(reading: Reading, headers: ListedHeaders): void {
  const version = headers["mcp-protocol-version"];
  reading.facts.header = version === REDACTED ? undefined : (versionText(version) ?? "");
  reading.sender.userAgent = text(shown(headers["user-agent"]));
  reading.sender.session = fingerprintOf(shown(headers["mcp-session-id"]));
  reading.traceId ??= traceId(headers.traceparent);
}
