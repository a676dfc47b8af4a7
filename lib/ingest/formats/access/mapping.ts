import { isObject, type Json } from "../values";

/** What a line of an access log can say. */
export const MAPPED_FIELDS = {
  time: "Time",
  status: "HTTP status",
  version: "MCP-Protocol-Version header",
  method: "JSON-RPC method",
  verb: "HTTP method",
  path: "Path",
  requestId: "Request id",
  caller: "Authenticated caller",
  userAgent: "User agent",
  clientName: "Client name",
  clientVersion: "Client version",
  tool: "Tool",
  session: "Session id sent",
  issuedSession: "Session id issued",
  asked: "Version asked for in initialize",
  answered: "Version answered to initialize",
  code: "JSON-RPC error code",
  error: "Error message",
  requestBody: "Request body",
  responseBody: "Response body",
  traceId: "Trace id",
  durationMs: "Duration in milliseconds",
  durationSeconds: "Duration in seconds",
  skipIf: "Skip lines that have",
} as const;
export type MappedField = keyof typeof MAPPED_FIELDS;
export const MAPPED_FIELD_NAMES = Object.keys(MAPPED_FIELDS) as MappedField[];

/** Where each field stands in a line: a key, or keys joined by dots. `a|b` takes the first that has a value. */
export type FieldMapping = Record<"time" | "status", string> & Partial<Record<MappedField, string>>;

const VERSION_HEADER = "mcp-protocol-version";

/** Header names come in any case. */
function member(parent: Json, key: string): unknown {
  if (Object.hasOwn(parent, key)) return parent[key];
  const lowerCase = key.toLowerCase();
  const name = key.includes("-") ? Object.keys(parent).find((each) => each.toLowerCase() === lowerCase) : undefined;
  return name === undefined ? undefined : parent[name];
}

/** A key may hold dots itself. A map of headers that lacks the version header has logged its absence: that is null. */
function valueAt(parent: unknown, path: string, isNested: boolean = false): unknown {
  if (typeof parent !== "object" || parent === null) return undefined;
  const whole = member(parent as Json, path);
  if (whole !== undefined) return whole;
  for (let dot = path.indexOf("."); dot > 0; dot = path.indexOf(".", dot + 1)) {
    const found = valueAt(member(parent as Json, path.slice(0, dot)), path.slice(dot + 1), true);
    if (found !== undefined) return found;
  }
  return isNested && path.toLowerCase() === VERSION_HEADER ? null : undefined;
}

/** Null where the line has the field and leaves it empty; undefined where it lacks the field. */
export function fieldOf(record: Json, paths: string | undefined): unknown {
  let empty: null | undefined;
  for (const path of paths?.split("|") ?? []) {
    const found = valueAt(record, path.trim());
    // Some servers log each header as a list of its values.
    const value = Array.isArray(found) && found.every((item) => typeof item === "string") ? found.join(", ") : found;
    if (value === null || value === "" || value === "-") empty = null;
    else if (value !== undefined) return value;
  }
  return empty;
}

/** The paths of a line's values, for choosing among. */
export function pathsIn(value: unknown, depth: number = 5): string[] {
  if (!isObject(value) || depth === 0) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    isObject(inner) ? pathsIn(inner, depth - 1).map((path) => `${key}.${path}`) : key,
  );
}
