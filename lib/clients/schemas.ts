import { z } from "zod";
import { contract, done, instant, numericId, timestamp, typed } from "@/lib/base/contract";
import { isDated } from "@/lib/protocol/versions";

export const SUGGESTED_LABELS = ["team", "framework", "channel"] as const;
export const labelName = z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, "may hold lower-case letters, digits and dashes");

export const client = z.object({
  id: z.int(),
  name: z.string(),
  caller: z.string().nullable().describe("Set where the client is told apart by its caller"),
  owner: z.string().nullable(),
  labels: z.record(z.string(), z.string()),
  expectedVersion: z.string().nullable(),
  approvedFallback: z.object({ reason: z.string(), reviewAt: timestamp }).nullable(),
});
export type Client = z.infer<typeof client>;

export const namedClient = client.pick({ id: true, name: true, caller: true, owner: true });

const identity = z.object({ name: z.string(), caller: z.string().nullable() });
const clientWithIdentities = client.extend({ identities: z.array(identity) });
export type ClientWithIdentities = z.infer<typeof clientWithIdentities>;

export const clientParams = z.object({ clientId: numericId });

export const searchClients = contract({
  method: "GET",
  path: "/api/v1/clients",
  summary: "Find up to 50 clients by name or caller, across gateways",
  permission: "read",
  query: z.object({ search: typed(200).optional() }),
  response: z.object({ clients: z.array(client) }),
});

export const getClient = contract({
  method: "GET",
  path: "/api/v1/clients/{clientId}",
  summary: "Read a client; one that was merged away answers with its successor",
  permission: "read",
  params: clientParams,
  response: clientWithIdentities,
});

export const updateClient = contract({
  method: "PATCH",
  path: "/api/v1/clients/{clientId}",
  summary: "Rename a client, or set its owner, labels, expected version or approved fallback",
  permission: "manage",
  params: clientParams,
  body: z
    .strictObject({
      name: typed(120),
      owner: typed(200).nullable(),
      labels: z.record(labelName, typed(100)).refine((labels) => Object.keys(labels).length <= 20, "at most 20"),
      expectedVersion: z.string().refine(isDated, "must be a protocol version, such as 2026-07-28").nullable(),
      approvedFallback: z.object({ reason: typed(500), reviewAt: instant }).nullable(),
    })
    .partial(),
  response: clientWithIdentities,
});

export const mergeClient = contract({
  method: "POST",
  path: "/api/v1/clients/{clientId}/merge",
  summary: "Make this client part of another, in history too",
  permission: "manage",
  params: clientParams,
  body: z.object({ into: numericId }),
  response: clientWithIdentities,
});

export const splitClient = contract({
  method: "POST",
  path: "/api/v1/clients/{clientId}/split",
  summary: "Make a declared name, one of its callers or each of its callers a client of its own, in history too",
  permission: "manage",
  params: clientParams,
  body: z.object({
    name: typed(120).or(z.literal("")).describe("One of the client's identities"),
    caller: typed(256).nullable().default(null),
    eachCaller: z.boolean().default(false),
  }),
  response: clientWithIdentities,
});

export const MAX_DECLARED_AT_ONCE = 2000;

export const declaredClient = z.object({
  name: typed(120).describe("The name that it sends as clientInfo"),
  caller: typed(256).optional(),
  owner: typed(200).optional(),
  sdk: typed(120).optional(),
  cadence: typed(120).optional().describe("How often it calls"),
});
export type DeclaredClient = z.infer<typeof declaredClient>;

export const declareClients = contract({
  method: "POST",
  path: "/api/v1/declarations",
  summary: "Declare clients that call rarely or have not called yet; no removal is safe until they are seen",
  permission: "manage",
  body: z.object({
    gateway: typed(128).optional().describe("Without one, they are expected on every gateway"),
    clients: z.array(declaredClient).max(MAX_DECLARED_AT_ONCE).optional(),
    csv: z.string().max(2_000_000).optional().describe("With the columns name, caller, owner, SDK, how often"),
  }),
  response: z.object({ declared: z.int() }),
});

const maybeText = z.string().nullable();

export const listDeclarations = contract({
  method: "GET",
  path: "/api/v1/declarations",
  summary: "List declared clients",
  permission: "read",
  response: z.object({
    declarations: z.array(
      z.object({
        id: z.int(),
        clientId: z.int(),
        name: z.string(),
        caller: maybeText,
        owner: maybeText,
        gateway: maybeText,
        sdk: maybeText,
        cadence: maybeText,
      }),
    ),
  }),
});

export const removeDeclaration = contract({
  method: "DELETE",
  path: "/api/v1/declarations/{declarationId}",
  summary: "Stop expecting a declared client",
  permission: "manage",
  params: z.object({ declarationId: numericId }),
  response: done,
});

/** How a client is named where its caller has no column of its own. */
export const clientTitle = ({ name, caller }: Pick<Client, "name" | "caller">): string =>
  caller ? `${name} (${caller})` : name;
