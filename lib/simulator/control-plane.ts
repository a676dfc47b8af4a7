import { iso } from "@/lib/base/time";
import { type RawGateway, READ_ONLY_FIELDS, versionsIn } from "@/lib/gateways/aws/configuration";
import { AGENTCORE_VERSIONS } from "@/lib/gateways/schemas";
import { usualLogGroup } from "@/lib/ingest/schemas";
import { webAclArn } from "./deliveries";
import { writeLog } from "./logs";
import { ACCOUNT, AWS_SOURCES, gatewayArn, REGION } from "./records";
import { awsError, type State } from "./state";

const REQUIRED = ["name", "roleArn", "authorizerType"];
const IMMUTABLE = { name: "Name", authorizerType: "Authorizer type", protocolType: "Protocol type" };
const PAGE_SIZE = 10;

/** AWS writes nanoseconds, which the SDK cuts off. */
const wireTime = (time: number): string => iso(time).replace("Z", "000417Z");

/** A gateway with much to lose in an update: a policy engine, an interceptor and session settings. */
export function createGateway(
  state: State,
  id: string,
  supportedVersions: string[],
  baseUrl: string,
  since: number,
): void {
  state.gateways.set(id, {
    gatewayArn: gatewayArn(id),
    gatewayId: id,
    gatewayUrl: `${baseUrl}/${id}/mcp`,
    createdAt: wireTime(since),
    updatedAt: wireTime(since),
    status: "READY",
    name: id.replace(/-[^-]+$/, ""),
    description: "Simulated by Erawatch",
    roleArn: `arn:aws:iam::${ACCOUNT}:role/gateway`,
    protocolType: "MCP",
    protocolConfiguration: {
      mcp: { supportedVersions, searchType: "SEMANTIC", sessionConfiguration: { sessionTimeoutInSeconds: 3600 } },
    },
    webAclArn: webAclArn(id),
    authorizerType: "CUSTOM_JWT",
    authorizerConfiguration: {
      customJWTAuthorizer: {
        discoveryUrl: "https://login.example.com/.well-known/openid-configuration",
        allowedAudience: ["mcp"],
      },
    },
    policyEngineConfiguration: {
      arn: `arn:aws:bedrock-agentcore:${REGION}:${ACCOUNT}:policy-engine/tools-a1b2c3d4e5`,
      mode: "ENFORCE",
    },
    interceptorConfigurations: [
      {
        interceptor: { lambda: { arn: `arn:aws:lambda:${REGION}:${ACCOUNT}:function:redact` } },
        interceptionPoints: ["RESPONSE"],
      },
    ],
  });
  for (const source of AWS_SOURCES)
    state.logGroups.set(usualLogGroup(source, id), state.logGroups.get(usualLogGroup(source, id)) ?? []);
}

/** Adds fields, at the top and further down, that no SDK knows. */
export function addUnknownFields(gateway: RawGateway): void {
  gateway.auditConfiguration = { retentionDays: 400 };
  Object.assign((gateway.protocolConfiguration as { mcp?: object } | undefined)?.mcp ?? {}, {
    toolListOrder: "STABLE",
  });
}

function objectionTo(body: RawGateway, gateway: RawGateway, refuseAdding: boolean): string | undefined {
  if (gateway.status === "UPDATING")
    return "UpdateGateway operation can't be performed on gateway when it is in Updating state. Wait and try again.";
  const missing = REQUIRED.find((field) => body[field] === undefined);
  if (missing) return `Value at '${missing}' failed to satisfy constraint: Member must not be null`;
  const [, changed] = Object.entries(IMMUTABLE).find(([field]) => body[field] !== gateway[field]) ?? [];
  if (changed) return `${changed} cannot be updated for an existing gateway`;
  const readOnly = READ_ONLY_FIELDS.find((field) => field in body);
  if (readOnly) return `${readOnly} cannot be set`;
  const allowed = refuseAdding ? versionsIn(gateway) : AGENTCORE_VERSIONS;
  const refused = versionsIn(body).find((version) => !allowed.includes(version));
  return refused && `Version ${refused} cannot be added to supportedVersions`;
}

function update(state: State, id: string, gateway: RawGateway, body: RawGateway, accessKey: string): Response {
  const { faults } = state;
  const objection = objectionTo(body, gateway, faults.refuseAdding);
  if (objection) return awsError(400, "ValidationException", objection);

  const now = Date.now();
  const marks = {
    ...Object.fromEntries(READ_ONLY_FIELDS.map((field) => [field, gateway[field]])),
    updatedAt: wireTime(now),
    statusReasons: undefined,
  };
  // Whatever the request leaves out is gone.
  const outcome = state.spend("failUpdate")
    ? {
        ...gateway,
        ...marks,
        status: "UPDATE_UNSUCCESSFUL",
        statusReasons: ["The simulator was told to fail this update."],
      }
    : { ...body, ...marks, status: "READY", ...(faults.dropPolicyEngine && { policyEngineConfiguration: undefined }) };
  state.updates.push(body);
  state.gateways.set(id, { ...gateway, ...marks, status: "UPDATING" });
  setTimeout(() => state.gateways.set(id, outcome), faults.updateMs).unref();
  writeLog(state, usualLogGroup("cloudtrail", id), now, {
    eventSource: "bedrock-agentcore.amazonaws.com",
    eventName: "UpdateGateway",
    eventTime: iso(now).replace(/\.\d+/, ""),
    userIdentity: { type: "AssumedRole", arn: `arn:aws:sts::${ACCOUNT}:assumed-role/simulated/${accessKey}` },
    requestParameters: { gatewayIdentifier: id, name: "***" },
  });
  return state.spend("loseReply")
    ? Response.error()
    : Response.json({ ...body, ...marks, status: "UPDATING" }, { status: 202 });
}

function list({ gateways }: State, query: URLSearchParams): Response {
  const from = Number(query.get("nextToken") ?? 0);
  const to = from + Number(query.get("maxResults") ?? PAGE_SIZE);
  const items = [...gateways.values()]
    .slice(from, to)
    .map(({ gatewayId, name, status, createdAt, updatedAt, authorizerType, protocolType }) => ({
      gatewayId,
      name,
      status,
      createdAt,
      updatedAt,
      authorizerType,
      protocolType,
    }));
  return Response.json({ items, nextToken: to < gateways.size ? String(to) : undefined });
}

/** ListGateways, GetGateway and UpdateGateway, in AWS's REST-JSON. Signatures are not checked. */
export async function controlPlane(state: State, request: Request, id: string | undefined): Promise<Response> {
  const accessKey = /Credential=([^/]+)\/\d+\/[^/]+\/bedrock-agentcore\//.exec(
    request.headers.get("authorization") ?? "",
  )?.[1];
  if (accessKey === undefined)
    return awsError(403, "AccessDeniedException", "The request is not signed for bedrock-agentcore.");
  if (state.spend("throttle")) return awsError(429, "ThrottlingException", "Rate exceeded");
  if (!id) return list(state, new URL(request.url).searchParams);

  const body = request.method === "PUT" ? await request.json() : undefined;
  const gateway = state.gateways.get(id);
  if (!gateway)
    return awsError(404, "ResourceNotFoundException", "Failed to retrieve gateway because it doesn't exist.");
  return body ? update(state, id, gateway, body, accessKey) : Response.json(gateway);
}
