import { z } from "zod";
import { contract, instant, timestamp } from "@/lib/base/contract";
import { isDated } from "@/lib/protocol/versions";
import { GATEWAY_ID } from "./id";

/** The versions that AgentCore Gateway accepts in `supportedVersions`. */
export const AGENTCORE_VERSIONS: readonly string[] = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
export const MANAGERS = ["erawatch", "terraform", "cloudformation"] as const;
export const DEFAULT_QUIET_HOURS = 6;

export const gatewayId = z
  .string()
  .regex(GATEWAY_ID, "may hold up to 128 letters, digits, dots, dashes and underscores");
export const gatewayParams = z.object({ gatewayId });

export const datedVersion = z.string().refine(isDated, "must be a protocol version, such as 2026-07-28");
export const versionList = z
  .array(datedVersion)
  .min(1, "must name a version: a gateway with none would refuse every client")
  .max(20)
  .transform((versions) => [...new Set(versions)].sort());

export const gateway = z.object({
  id: z.string(),
  driver: z.enum(["manual", "agentcore"]),
  region: z.string().nullable(),
  roleArn: z.string().nullable(),
  writeRoleArn: z.string().nullable(),
  writesAllowed: z.boolean(),
  managedBy: z.enum(MANAGERS),
  quietHours: z.int(),
  retireBy: timestamp.nullable(),
  checkFailure: z.string().nullable().describe("Why its configuration could not be read last time"),
  revisions: z.array(z.object({ since: timestamp, supportedVersions: z.array(z.string()) })),
});

export const registerGateway = contract({
  method: "POST",
  path: "/api/v1/gateways",
  summary: "Register a gateway, or add to the version history of a known one",
  permission: "manage",
  body: z.object({
    id: gatewayId,
    driver: z.literal("manual").default("manual"),
    history: z
      .array(z.object({ since: instant, supportedVersions: versionList }))
      .max(1000)
      .refine((history) => new Set(history.map(({ since }) => since)).size === history.length, "names a time twice")
      .default([]),
  }),
  response: gateway,
});

// A region becomes part of a host name, so it may be nothing else.
const region = z.string().regex(/^[a-z]{2,4}(-[a-z]{2,12}){1,2}-\d{1,2}$/, "must be an AWS region, such as us-east-1");
const roleArn = z
  .string()
  .regex(/^arn:aws[a-z-]*:iam::\d{12}:role\/[\w+=,.@/-]{1,512}$/, "must be the ARN of an IAM role")
  .nullable()
  .default(null);

export const discoverGateways = contract({
  method: "GET",
  path: "/api/v1/aws/gateways",
  summary: "List the AgentCore gateways that the server's AWS credentials can see",
  permission: "administer",
  query: z.object({ region, roleArn }),
  response: z.object({ gateways: z.array(z.object({ id: z.string(), name: z.string(), status: z.string() })) }),
});

export const connectGateway = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/connection",
  summary: "Read a gateway's version list from AWS from now on; it stays read-only",
  permission: "administer",
  params: gatewayParams,
  body: z.object({
    region,
    roleArn,
    writeRoleArn: roleArn.describe("For UpdateGateway alone; by default the other role"),
  }),
  response: gateway,
});

export const configureGateway = contract({
  method: "PATCH",
  path: "/api/v1/gateways/{gatewayId}",
  summary: "Allow or forbid writes, and set who manages the gateway, its longest quiet stretch and its review date",
  permission: "administer",
  params: gatewayParams,
  body: z
    .strictObject({
      writesAllowed: z.boolean(),
      managedBy: z.enum(MANAGERS),
      quietHours: z.int().min(1).max(168),
      retireBy: instant.nullable(),
    })
    .partial(),
  response: gateway,
});

/** Whether Erawatch itself sends changes to this gateway, once that is allowed. */
export const isWrittenByErawatch = ({
  driver,
  managedBy,
}: Pick<z.infer<typeof gateway>, "driver" | "managedBy">): boolean =>
  driver === "agentcore" && managedBy === "erawatch";
