import { SOURCE_KINDS } from "@/lib/traffic/source-kinds";
import type { Format, Reading } from "./format";
import { listedHeaders, readHeaders } from "./headers";
import { time } from "./time";
import { BadRecord, gatewayOf, idText, isObject, object, text } from "./values";

const GATEWAY_HOST = /^([^.]+)\.gateway\.bedrock-agentcore\./;
const MCP_PATH = /\/mcp\/?$/;

export const waf: Format = {
  source: "waf",

  recognises: (record) => "webaclId" in record || ("httpRequest" in record && "action" in record),

  read({ httpRequest: request, timestamp, action }) {
    if (!isObject(request)) throw new BadRecord("It has no httpRequest.");
    const logged = Array.isArray(request.headers) ? request.headers : undefined;
    const headers = listedHeaders(logged?.map((header) => [object(header).name, object(header).value]) ?? []);
    const gateway = gatewayOf(GATEWAY_HOST.exec(headers.host?.toLowerCase() ?? "")?.[1]);
    // One web ACL may guard other things as well.
    const pathMayBeMcp = request.uri === "REDACTED" ? gateway !== undefined : MCP_PATH.test(String(request.uri));
    if (!pathMayBeMcp && headers["mcp-protocol-version"] === undefined) return undefined;

    const reading: Reading = {
      gateway,
      requestId: idText(request.requestId),
      time: time(timestamp, "timestamp"),
      sender: {},
      facts: { sources: SOURCE_KINDS.waf.bit },
    };
    if (logged) readHeaders(reading, headers);
    if (request.httpMethod !== "POST") reading.facts.verb = text(request.httpMethod);
    if (action === "BLOCK") reading.facts.complaint = "wafBlocked";
    return reading;
  },
};
