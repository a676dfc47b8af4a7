import { floorTo, iso, SECOND } from "@/lib/base/time";
import { isObject, type Json, object } from "@/lib/ingest/formats/values";
import { CALL_TOOL } from "@/lib/protocol/methods";

export const ACCOUNT = "123456789012";
export const REGION = "eu-west-1";
const RESOURCE_TYPE = "AWS::BedrockAgentCore::Gateway";

/** One request to a simulated gateway, and its answer. */
export interface Call {
  gateway: string;
  requestId: string;
  traceId: string;
  time: number;
  latency: number;
  /** Absent where the token was refused. */
  identity?: { caller: string; tokenId: string };
  /** With lower-case names. */
  headers: Record<string, string>;
  message: { id?: unknown; method: string; params?: Json };
  status: number;
  answer?: { result?: Json; error?: { code: number; message: string; data?: unknown } };
}

export const gatewayArn = (id: string): string => `arn:aws:bedrock-agentcore:${REGION}:${ACCOUNT}:gateway/${id}`;

/** As Java's Map.toString() prints it. */
export function javaText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(javaText).join(", ")}]`;
  if (!isObject(value)) return String(value);
  const members = Object.entries(value).flatMap(([key, member]) =>
    member === undefined ? [] : `${key}=${javaText(member)}`,
  );
  return `{${members.join(", ")}}`;
}

const requestOf = ({ message }: Call): Json => ({
  id: message.id,
  method: message.method,
  params: message.params,
  jsonrpc: "2.0",
});
const answerOf = ({ message, answer }: Call): Json | undefined =>
  answer && { jsonrpc: "2.0", id: message.id, ...answer };
const toolOf = ({ message }: Call): unknown => (message.method === CALL_TOOL ? message.params?.name : undefined);
const resourceOf = ({ gateway }: Call): Json => ({
  attributes: {
    "service.name": gateway,
    "cloud.resource_id": gatewayArn(gateway),
    "cloud.platform": "aws_bedrock_agentcore",
  },
});

function logSteps(call: Call): { after: number; isError?: boolean; body: Json }[] {
  const { message, answer, latency, status } = call;
  const started = { after: 0, body: { log: "Started processing request", requestBody: javaText(requestOf(call)) } };
  if (answer?.error)
    return [...(status === 401 ? [] : [started]), { after: 1, isError: true, body: { log: answer.error.message } }];
  return [
    started,
    { after: 1, body: { log: `Received request for ${message.method} method` } },
    ...(toolOf(call) ? [{ after: 2, body: { log: `Executing tool ${toolOf(call)} from target SIMULATED1` } }] : []),
    ...(answer
      ? [{ after: latency, body: { log: "Successfully processed request", responseBody: javaText(answerOf(call)) } }]
      : []),
  ];
}

function applicationLogs(call: Call): Json[] {
  const { gateway, requestId, traceId, time, message } = call;
  const spanId = traceId.slice(0, 16);
  return logSteps(call).map(({ after, isError = false, body }) => ({
    resource_arn: gatewayArn(gateway),
    event_timestamp: time + after,
    body: { isError, ...body, id: String(message.id ?? 0) },
    account_id: ACCOUNT,
    request_id: requestId,
    trace_id: traceId,
    span_id: spanId,
    resource: resourceOf(call),
    attributes: { "aws.request.id": requestId, "aws.account.id": ACCOUNT, "aws.resource.type": RESOURCE_TYPE },
    timeUnixNano: (time + after) * 1e6,
    severityNumber: isError ? 17 : 9,
    severityText: isError ? "ERROR" : "INFO",
    traceId,
    spanId,
  }));
}

function spans(call: Call): Json[] {
  const { gateway, requestId, traceId, time, latency, message, status, answer } = call;
  const operation =
    message.method === CALL_TOOL
      ? "InvokeTool"
      : message.method.replace(/(?:^|\/)(.)/g, (_, first: string) => first.toUpperCase());
  const attributes = {
    "aws.operation.name": "InvokeGateway",
    "aws.request.id": requestId,
    "aws.resource.arn": gatewayArn(gateway),
    "aws.resource.type": RESOURCE_TYPE,
    "gateway.id": gateway,
    "http.method": "POST",
    "url.path": message.method,
    "tool.name": toolOf(call),
    "http.response.status_code": status,
    "jsonrpc.error.code": answer?.error?.code,
    latency_ms: latency,
  };
  const times = { startTimeUnixNano: time * 1e6, endTimeUnixNano: (time + latency) * 1e6, durationNano: latency * 1e6 };
  const ids = { traceId, spanId: traceId.slice(0, 16) };
  return [
    {
      name: `AgentCore.Gateway.${operation}`,
      kind: "SERVER",
      ...ids,
      ...times,
      status: { code: answer?.error ? "ERROR" : "OK" },
      resource: resourceOf(call),
      attributes,
    },
  ];
}

const redact = (parent: unknown, key: string): unknown =>
  key in object(parent) ? { ...object(parent), [key]: "REDACTED" } : parent;

function cloudTrailEvents(call: Call): Json[] {
  const { gateway, requestId, time, identity, headers, message, status, answer } = call;
  return [
    {
      eventVersion: "1.11",
      userIdentity: { type: "AWSAccount", principalId: "", accountId: "anonymous" },
      eventTime: iso(floorTo(time, SECOND)).replace(".000", ""),
      eventSource: "bedrock-agentcore.amazonaws.com",
      eventName: "InvokeGateway",
      awsRegion: REGION,
      userAgent: headers["user-agent"],
      requestParameters: { body: { ...requestOf(call), params: redact(message.params, "arguments") } },
      responseElements: {
        body: answer && { ...answerOf(call), result: redact(answer.result, "content") },
        statusCode: status,
      },
      additionalEventData: identity && {
        jwt: { claims: { sub: identity.caller, iss: "https://login.example.com", jti: identity.tokenId } },
      },
      requestID: requestId,
      resources: [{ accountId: ACCOUNT, type: RESOURCE_TYPE, ARN: gatewayArn(gateway) }],
      eventCategory: "Data",
    },
  ];
}

function wafRecords({ gateway, requestId, time, headers }: Call): Json[] {
  const logged = { ...headers, host: `${gateway}.gateway.bedrock-agentcore.${REGION}.amazonaws.com` };
  const httpRequest = {
    clientIp: "198.51.100.7",
    headers: Object.entries(logged).map(([name, value]) => ({ name, value })),
    uri: "/mcp",
    httpMethod: "POST",
    requestId,
  };
  return [
    {
      timestamp: time,
      formatVersion: 1,
      webaclId: `arn:aws:wafv2:${REGION}:${ACCOUNT}:regional/webacl/simulated/1`,
      action: "ALLOW",
      httpRequest,
    },
  ];
}

/** What each of AWS's sources writes about a call. */
export const RECORDS = {
  application: applicationLogs,
  spans,
  cloudtrail: cloudTrailEvents,
  waf: wafRecords,
} satisfies Record<string, (call: Call) => Json[]>;

export type AwsSource = keyof typeof RECORDS;
export const AWS_SOURCES = Object.keys(RECORDS) as AwsSource[];
