import { z } from "zod";
import { contract, numericId, timestamp, typed } from "@/lib/base/contract";
import { gatewayParams, versionList } from "@/lib/gateways/schemas";
import { graded, particulars, run, strings } from "../schemas";
import { STATUSES } from "../vocabulary";

const clientTest = z.object({
  id: z.int(),
  state: z.enum(["open", "expired", "finished"]),
  path: z.string().nullable().describe("Of the MCP address; shown to whoever opened it, while it is open"),
  supportedVersions: strings,
  expiresAt: timestamp,
  requests: z.array(
    z.object({
      time: timestamp,
      client: z.string().nullable(),
      method: z.string().nullable(),
      tool: z.string().nullable(),
      version: z.string(),
      header: z.string().nullable(),
      metaVersion: z.string().nullable(),
      status: z.int().nullable(),
      code: z.int().nullable(),
    }),
  ),
  clients: z.array(
    z.object({
      name: z.string().nullable(),
      build: z.string().nullable(),
      summary: z.string(),
      extensions: strings,
      deprecated: strings,
      grades: z.array(graded.extend({ status: z.enum(STATUSES) })),
    }),
  ),
  runs: z.array(run).describe("What was recorded when it was finished"),
});
export type ClientTest = z.output<typeof clientTest>;

export const openClientTest = contract({
  method: "POST",
  path: "/api/v1/gateways/{gatewayId}/client-tests",
  summary: "Open a short-lived MCP address that serves a version list, and grades whichever client calls it",
  permission: "manage",
  params: gatewayParams,
  body: z.object({
    supportedVersions: versionList,
    client: particulars.shape.client.describe("Whose evidence it is, if not that of the name that the client sends"),
    minutes: z.int().min(1).max(240).default(30),
  }),
  response: clientTest,
});

const testParams = z.object({ testId: numericId });

export const getClientTest = contract({
  method: "GET",
  path: "/api/v1/client-tests/{testId}",
  summary: "What a client test has seen so far, and its grades",
  permission: "read",
  params: testParams,
  response: clientTest,
});

export const finishClientTest = contract({
  method: "POST",
  path: "/api/v1/client-tests/{testId}/finish",
  summary: "Close a client test's address, and record its grades as evidence",
  permission: "manage",
  params: testParams,
  body: z.object({
    note: particulars.shape.note,
    failure: typed(500).optional().describe("What went wrong on the client's side, which no pass survives"),
  }),
  response: clientTest,
});

export const callClientTest = contract({
  method: "POST",
  path: "/api/v1/client-tests/mcp/{secret}",
  summary: "The MCP endpoint of a client test",
  permission: "public",
  params: z.object({ secret: typed(100) }),
  body: "bytes",
  response: "application/json",
});
