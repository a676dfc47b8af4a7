import { z } from "zod";
import * as access from "@/lib/access/schemas";
import * as alerts from "@/lib/alerts/schemas";
import * as audit from "@/lib/audit/schemas";
import { type Contract, errorReply, lowestRoleFor } from "@/lib/base/contract";
import * as changes from "@/lib/changes/schemas";
import * as clients from "@/lib/clients/schemas";
import * as clientTests from "@/lib/evidence/client-test/schemas";
import * as probes from "@/lib/evidence/probe/schemas";
import * as evidence from "@/lib/evidence/schemas";
import * as bundles from "@/lib/exports/schemas";
import * as gateways from "@/lib/gateways/schemas";
import * as ingest from "@/lib/ingest/schemas";
import * as traffic from "@/lib/traffic/schemas";
import * as server from "./schemas";

const isContract = (value: unknown): value is Contract =>
  typeof value === "object" && value !== null && "permission" in value;

export const CONTRACTS: { tag: string; name: string; declared: Contract }[] = Object.entries({
  ingest,
  traffic,
  changes,
  evidence,
  probes,
  clientTests,
  bundles,
  alerts,
  gateways,
  clients,
  access,
  audit,
  server,
}).flatMap(([tag, exported]) =>
  Object.entries<unknown>(exported).flatMap(([name, declared]) =>
    isContract(declared) ? { tag, name, declared } : [],
  ),
);

function jsonSchema(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return described;
}

const json = (schema: z.ZodType, io: "input" | "output"): object => ({
  "application/json": { schema: jsonSchema(schema, io) },
});

function parameters(schema: z.ZodObject | undefined, where: "path" | "query"): object[] {
  const { properties = {}, required = [] } = schema ? jsonSchema(schema, "input") : {};
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: where,
    required: required.includes(name),
    schema,
  }));
}

function operation({ tag, name, declared }: (typeof CONTRACTS)[number]): object {
  const { summary, permission, params, query, body, response } = declared;
  return {
    operationId: name,
    tags: [tag],
    summary,
    description:
      permission === "public" ? "Needs no token." : `Needs the ${lowestRoleFor(permission)} role or a higher one.`,
    security: permission === "public" ? [] : [{ token: [] }],
    parameters: [...parameters(params, "path"), ...parameters(query, "query")],
    requestBody: body && {
      required: true,
      content: body === "bytes" ? { "application/octet-stream": {} } : json(body, "input"),
    },
    responses: {
      200: {
        description: "Done",
        content: typeof response === "string" ? { [response]: {} } : json(response, "output"),
      },
      default: { description: "Refused, with the reason", content: json(errorReply, "output") },
    },
  };
}

export function openApiDocument(): { openapi: string; [part: string]: unknown } {
  const paths = [...Map.groupBy(CONTRACTS, ({ declared }) => declared.path)].map(([path, calls]) => [
    path,
    Object.fromEntries(calls.map((call) => [call.declared.method.toLowerCase(), operation(call)])),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Erawatch", version: "1" },
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths: Object.fromEntries(paths),
  };
}
