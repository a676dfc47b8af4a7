import { z } from "zod";
import { contract, typed } from "@/lib/base/contract";
import { MINUTE } from "@/lib/base/time";
import { gatewayParams } from "@/lib/gateways/schemas";
import { graded, runs, safeTool, strings, webAddress } from "../schemas";
import { BAD_TOKENS } from "../vocabulary";

const token = z
  .string()
  .trim()
  .regex(/^[!-~]{1,16384}$/, "must be one token, without the word Bearer");

export const probeCredentials = z.object({
  auth: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("none") }),
    z.object({ kind: z.literal("bearer"), token }),
    z.object({
      kind: z.literal("oauth"),
      tokenUrl: webAddress,
      clientId: typed(500),
      clientSecret: typed(2000),
      scope: typed(2000).optional(),
    }),
    z.object({ kind: z.literal("sigv4"), region: typed(40).optional() }),
  ]),
  badTokens: z.partialRecord(z.enum(BAD_TOKENS), token).default({}),
});
export type ProbeCredentials = z.output<typeof probeCredentials>;

export const getProbeTarget = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/probe",
  summary: "Where a probe of this gateway goes, and whether the server has credentials for it",
  permission: "manage",
  params: gatewayParams,
  response: z.object({
    url: z.string().nullable(),
    listed: strings.nullable().describe("Null if the list is not on record, so that the probe takes what it finds"),
    safeTool: safeTool.nullable(),
    serverAuth: z.enum(["none", "bearer", "oauth", "sigv4"]).nullable(),
  }),
});

export const probeGateway = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/probe",
  summary: "Probe the gateway from the server, and record the results",
  permission: "manage",
  params: gatewayParams,
  body: z.object({
    credentials: probeCredentials.optional().describe("Used once. By default, the server's own for this address"),
    safeTool: safeTool.optional(),
  }),
  response: runs,
});

/** These requests are left out of every verdict, so a report must not be able to name older ones. */
const isRecent = (time: number): boolean => Math.abs(Date.now() - time) < 15 * MINUTE;

const probeReport = z.object({
  url: webAddress,
  versions: z.array(graded).max(30),
  requests: z
    .array(
      z.object({
        id: typed(256),
        at: z.int().refine(isRecent, "must be of the last 15 minutes; check this machine's clock"),
      }),
    )
    .max(1000)
    .describe("As the gateway numbered them, so that they count as no client's"),
  failure: typed(2000).optional().describe("Why it could not be carried out"),
});
export type ProbeReport = z.output<typeof probeReport>;

export const reportProbe = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/probe/report",
  summary: "Record a probe that `erawatch probe` ran on its own machine",
  permission: "manage",
  params: gatewayParams,
  body: probeReport,
  response: runs,
});
