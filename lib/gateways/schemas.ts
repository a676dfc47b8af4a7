import { z } from "zod";
import { contract, instant, timestamp } from "@/lib/base/contract";
import { isDated } from "@/lib/protocol/versions";
import { GATEWAY_ID } from "./id";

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

const revision = z.object({ since: timestamp, supportedVersions: z.array(z.string()) });
export const gateway = z.object({ id: z.string(), driver: z.string(), revisions: z.array(revision) });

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
