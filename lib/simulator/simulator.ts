import { devNull } from "node:os";
import { messageOf } from "@/lib/base/errors";
import { addUnknownFields, controlPlane, createGateway } from "./control-plane";
import { dataPlane } from "./data-plane";
import { describeDeliveries } from "./deliveries";
import { type Listening, listen } from "./listen";
import { filterLogEvents } from "./logs";
import { REGION } from "./records";
import { awsError, type Faults, faultsSchema, State } from "./state";

const NO_BUCKET = "<Error><Code>NoSuchBucket</Code><Message>The simulator has no buckets.</Message></Error>";

export interface Simulator extends Listening {
  state: State;
  /** Points the AWS SDK and CLI at it, and at nothing else. */
  environment: Record<string, string>;
  addGateway(id: string, supportedVersions: string[], since?: number): string;
  /** Replaces the faults; those left out are off. */
  setFaults(faults: Partial<Faults>): void;
  /** Lets a test act in the middle of a call. */
  intercept?: (request: Request, proceed: () => Promise<Response>) => Promise<Response>;
}

/** A local stand-in for AgentCore Gateway: its control plane, its MCP endpoint and its logs in CloudWatch. */
export async function startSimulator(port: number = 0): Promise<Simulator> {
  const state = new State();

  function setFaults(faults: unknown): void {
    state.faults = faultsSchema.parse(faults);
    if (state.faults.unknownField) for (const gateway of state.gateways.values()) addUnknownFields(gateway);
  }

  async function route(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const [, first = "", second] = pathname.split("/");
    const operation = request.headers.get("x-amz-target")?.split(".").at(-1);
    if (operation === "FilterLogEvents") return filterLogEvents(state, await request.json());
    if (operation) return describeDeliveries(state, operation, request);
    if (searchParams.has("list-type")) return new Response(NO_BUCKET, { status: 404 });
    if (first === "gateways") return controlPlane(state, request, second);
    if (second === "mcp") return dataPlane(state, request, first);
    if (first !== "faults" || request.method !== "PUT")
      return awsError(404, "UnknownOperationException", "The simulator has no such operation.");
    setFaults(await request.json());
    return Response.json(state.faults);
  }

  const server = await listen(port, (request) => {
    const proceed = (): Promise<Response> =>
      route(request).catch((error: unknown) => awsError(400, "ValidationException", messageOf(error)));
    return simulator.intercept?.(request, proceed) ?? proceed();
  });
  const simulator: Simulator = {
    ...server,
    state,
    setFaults,
    environment: {
      AWS_ENDPOINT_URL: server.url,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: "simulated",
      AWS_SECRET_ACCESS_KEY: "simulated",
      AWS_EC2_METADATA_DISABLED: "true",
    },
    addGateway(id, supportedVersions, since = Date.now()) {
      createGateway(state, id, supportedVersions, server.url, since);
      return `${server.url}/${id}/mcp`;
    },
  };
  return simulator;
}

/** Makes this process's AWS SDK talk to the simulator, whatever profile or endpoint the user has set. */
export function pointAwsAt({ environment }: Pick<Simulator, "environment">): void {
  for (const name of Object.keys(process.env)) if (/^AWS_(?!SDK_JS)/.test(name)) delete process.env[name];
  Object.assign(process.env, environment, { AWS_CONFIG_FILE: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull });
}
