import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import {
  BedrockAgentCoreControlClient,
  GetGatewayCommand,
  paginateListGateways,
  UpdateGatewayCommand,
  type UpdateGatewayRequest,
} from "@aws-sdk/client-bedrock-agentcore-control";
import { type AwsAccess, clientsOf, needing } from "./access";
import { type RawGateway, versionsIn } from "./configuration";

const readerFor = clientsOf((config) => new BedrockAgentCoreControlClient(config));
// A retry after a lost reply could write twice. What happened is found out by reading instead.
const writerFor = clientsOf((config) => new BedrockAgentCoreControlClient({ ...config, maxAttempts: 1 }));

export interface LiveGateway {
  raw: RawGateway;
  status: string;
  statusReasons: string[];
  updatedAt: number;
  supportedVersions: string[];
}

/** The SDK drops fields that it does not know, so the answer is taken before it parses it. */
export async function readGateway(gateway: AwsAccess & { id: string }): Promise<LiveGateway> {
  const command = new GetGatewayCommand({ gatewayIdentifier: gateway.id });
  let body = "";
  command.middlewareStack.add(
    (next) => async (call) => {
      const result = await next(call);
      const response = result.response as { body: Readable };
      const bytes = await buffer(response.body);
      response.body = Readable.from([bytes], { objectMode: false });
      body = bytes.toString();
      return result;
    },
    { step: "deserialize", priority: "low" },
  );
  const {
    status = "",
    statusReasons = [],
    updatedAt,
  } = await needing("bedrock-agentcore:GetGateway", readerFor(gateway).send(command));
  const raw: RawGateway = JSON.parse(body);
  return {
    raw,
    status,
    statusReasons,
    updatedAt: updatedAt?.getTime() ?? Date.now(),
    supportedVersions: versionsIn(raw),
  };
}

/** Sends `body` as it is, in place of what the SDK would make of it. */
export async function writeGateway(
  gateway: AwsAccess & { id: string; writeRoleArn: string | null },
  body: RawGateway,
): Promise<void> {
  const command = new UpdateGatewayCommand({ gatewayIdentifier: gateway.id } as UpdateGatewayRequest);
  command.middlewareStack.add(
    (next) => (call) => {
      const request = call.request as { body: string; headers: Record<string, string> };
      request.body = JSON.stringify(body);
      request.headers["content-type"] = "application/json";
      request.headers["content-length"] = String(Buffer.byteLength(request.body));
      return next(call);
    },
    { step: "build", priority: "low" },
  );
  const client = writerFor({ region: gateway.region, roleArn: gateway.writeRoleArn ?? gateway.roleArn });
  await needing("bedrock-agentcore:UpdateGateway, or iam:PassRole on the gateway's role,", client.send(command));
}

export function listAwsGateways(access: AwsAccess): Promise<{ id: string; name: string; status: string }[]> {
  async function list(): ReturnType<typeof listAwsGateways> {
    const found = [];
    for await (const { items = [] } of paginateListGateways({ client: readerFor(access) }, {})) {
      for (const { gatewayId = "", name = "", status = "" } of items) found.push({ id: gatewayId, name, status });
    }
    return found;
  }
  return needing("bedrock-agentcore:ListGateways", list());
}
