import { z } from "zod";
import { contract, numericId } from "@/lib/base/contract";
import { gatewayParams } from "@/lib/gateways/schemas";
import { rangeQuery } from "@/lib/traffic/schemas";

export const exportGateway = contract({
  method: "GET",
  path: "/api/v1/gateways/{gatewayId}/export",
  summary: "The signed audit bundle of a gateway and period",
  permission: "read",
  params: gatewayParams,
  query: z.object({
    from: rangeQuery.shape.from.describe("Included; by default the start of what is known of the gateway"),
    to: rangeQuery.shape.to.describe("Not included; now by default"),
  }),
  response: "application/zip",
});

export const exportChange = contract({
  method: "GET",
  path: "/api/v1/changes/{changeId}/export",
  summary: "The signed audit bundle of one change",
  permission: "read",
  params: z.object({ changeId: numericId }),
  response: "application/zip",
});
