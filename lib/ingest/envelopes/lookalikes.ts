import { isObject } from "../formats/values";

const WHAT_TO_BRING =
  "Bring AgentCore application logs, aws/spans records, CloudTrail events, WAF logs, OTLP, JSON access logs or exchanges.";

const ADVICE_BY_EXTENSION: Record<string, string> = {
  parquet: "Set the log delivery's output format to json.",
  xlsx: "Bring the CSV or JSON file that AWS exported, or save this one as CSV.",
};
const ARCHIVES: readonly string[] = ["zip", "tar", "7z", "rar", "bz2", "xz", "zst", "lz4"];

/** Why a file that starts with these bytes is not log text at all, if it is not. */
export async function describeBinary(head: Buffer): Promise<string | undefined> {
  if (!head.subarray(0, 512).some((byte) => byte < 9)) return undefined;
  if (["fffe", "feff"].includes(head.toString("hex", 0, 2))) {
    return "This looks like UTF-16 text, which PowerShell's > writes. Save it as UTF-8, for instance with Out-File -Encoding utf8.";
  }
  const { fileTypeFromBuffer } = await import("file-type");
  const type = await fileTypeFromBuffer(head);
  if (!type)
    return head.subarray(0, 4096).includes('{"')
      ? undefined
      : `This looks like binary data, not a log. ${WHAT_TO_BRING}`;
  const advice = ARCHIVES.includes(type.ext)
    ? "Unpack it and bring the files inside; only gzip is opened."
    : ADVICE_BY_EXTENSION[type.ext];
  return `This looks like a ${type.ext.toUpperCase()} file. ${advice ?? WHAT_TO_BRING}`;
}

const TEXTS: [RegExp, string][] = [
  [
    /^(https?|h2|grpcs|wss?) \d{4}-\S+ app\//,
    "a load balancer access log, which shows no MCP header or body. Bring the gateway's WAF logs instead.",
  ],
  [
    /^\S+ \S+ \S+ \[\d\d\/\w{3}\/\d{4}:/,
    "a web server access log, which shows no MCP header or body. Log JSON by a recipe in docs/other-gateways.md.",
  ],
  [/^#(Version|Fields):/, "a W3C log. Set the log delivery's output format to json."],
  [/^<[!?a-z]/i, `HTML or XML, perhaps an error page saved in place of the download. ${WHAT_TO_BRING}`],
  [/^"?@[\w.]+"?[,;\t]/, "a Logs Insights export without the @message column. Add @message to the query's fields."],
  [/^[^,]{1,60}(,[^,]{1,60}){2,}/, "CSV without a @message column. Export @message from Logs Insights."],
];

/** What a record of no known format looks like, and what to bring instead. It never quotes the record. */
export function describeStranger(record: unknown): string {
  if (typeof record === "string") {
    return (
      TEXTS.find(([pattern]) => pattern.test(record.slice(0, 500)))?.[1] ??
      `plain text, not a JSON record. ${WHAT_TO_BRING}`
    );
  }
  if (!isObject(record)) return `a JSON value that is not a record. ${WHAT_TO_BRING}`;
  if ("interceptorFailed" in record) return "the interceptor's note of a request that it could not log.";
  if ("jsonrpc" in record) return "a bare JSON-RPC message, with no time or outcome. Wrap it in an exchange.";
  if ("log" in record && "isError" in record)
    return "only the body of an application log line. Export whole records (@message).";
  if (isObject(record.ai) && "mcp" in record.ai)
    return "only the ai part of a Kong record, with no time or status. Bring the log plugin's whole records.";
  const message = record["@message"] ?? ("timestamp" in record ? record.message : undefined);
  if (typeof message === "string") return describeStranger(message);
  if ("@timestamp" in record || "@ptr" in record)
    return "a Logs Insights result without @message. Add @message to the query's fields.";
  return "JSON of another kind. If it is an access log, name its gateway and save a field mapping on that gateway's Sources page.";
}
