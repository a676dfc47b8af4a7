import { z } from "zod";
import { contract, done, ROLES, timestamp, typed } from "@/lib/base/contract";

export const MIN_PASSWORD_LENGTH = 12;

/** In the demo one person plays both. */
export const DEMO_USERS = [
  { name: "Demo admin", email: "admin@example.com", role: "admin" },
  { name: "Demo approver", email: "approver@example.com", role: "approver" },
] as const;

/** The address of the sign-in page carries only the key, so that a link cannot put words on it. */
export const SSO_FAILURES = {
  expired: "That sign-in took too long, or began in another browser. Try again.",
  refused: "The identity provider did not confirm who you are. The server's log says why.",
  noGroup: "None of your groups has a role in Erawatch. Ask an admin.",
  disabled: "This account is disabled.",
  emailTaken:
    "Another account has your email address. If it is yours, sign in to it and switch to single sign-on under Settings.",
  linkedElsewhere: "That identity belongs to another account here.",
};
export type SsoFailure = keyof typeof SSO_FAILURES;

const role = z.enum(ROLES);
const user = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  role,
  disabled: z.boolean(),
  issuer: z.string().nullable().describe("Of their single sign-on; null for a password"),
});
export type User = z.infer<typeof user>;

const userParams = z.object({ userId: typed(100) });
const link = z.object({ path: z.string(), expiresAt: timestamp });

export const TOKEN_SCOPES = ["full", "read", "ingest"] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

const scope = z.enum(TOKEN_SCOPES).describe("full acts as its owner; read only reads; ingest only sends records");
const token = z.object({
  id: z.string(),
  name: z.string(),
  scope,
  gatewayId: z.string().nullable(),
  owner: z.string().nullable(),
  createdAt: timestamp,
  expiresAt: timestamp,
  pausesAt: timestamp.nullable().describe("Unless its owner, who uses single sign-on, signs in again"),
  lastUsedAt: timestamp.nullable(),
});

export const acceptInvitation = contract({
  method: "POST",
  path: "/api/v1/invitations/accept",
  summary: "Create a user, or set a password, with the secret of a one-time link",
  permission: "public",
  body: z.object({
    secret: z.string().max(200),
    name: typed(100).optional().describe("For a new user"),
    email: z.email().max(200).toLowerCase(),
    password: z.string().min(MIN_PASSWORD_LENGTH).max(128),
  }),
  response: user,
});

export const createInvitation = contract({
  method: "POST",
  path: "/api/v1/invitations",
  summary: "Make a one-time link that creates a user",
  permission: "administer",
  body: z.object({ role }),
  response: link,
});

export const listInvitations = contract({
  method: "GET",
  path: "/api/v1/invitations",
  summary: "List the invitations that are still open",
  permission: "administer",
  response: z.object({
    invitations: z.array(z.object({ id: z.string(), role, madeBy: z.string(), expiresAt: timestamp })),
  }),
});

export const revokeInvitation = contract({
  method: "DELETE",
  path: "/api/v1/invitations/{invitationId}",
  summary: "Withdraw an invitation",
  permission: "administer",
  params: z.object({ invitationId: typed(100) }),
  response: done,
});

export const createPasswordLink = contract({
  method: "POST",
  path: "/api/v1/users/{userId}/password-link",
  summary: "Make a one-time link that sets a user's password",
  permission: "administer",
  params: userParams,
  response: link,
});

export const listUsers = contract({
  method: "GET",
  path: "/api/v1/users",
  summary: "List users",
  permission: "administer",
  response: z.object({ users: z.array(user) }),
});

export const updateUser = contract({
  method: "PATCH",
  path: "/api/v1/users/{userId}",
  summary: "Change a user's role, or disable them, which ends their sessions and revokes their tokens",
  permission: "administer",
  params: userParams,
  body: z.strictObject({ role, disabled: z.boolean() }).partial(),
  response: user,
});

export const listTokens = contract({
  method: "GET",
  path: "/api/v1/tokens",
  summary: "List your API tokens, or as an admin everyone's",
  permission: "read",
  response: z.object({ tokens: z.array(token) }),
});

export const createToken = contract({
  method: "POST",
  path: "/api/v1/tokens",
  summary: "Make an API token; its secret is shown once",
  permission: "read",
  body: z
    .object({
      name: typed(100),
      scope: scope.default("full"),
      gatewayId: typed(128).optional().describe("The one gateway that an ingest token may send records for"),
      days: z.int().min(1).max(730).default(90).describe("Until it expires"),
    })
    .refine(({ scope, gatewayId }) => !gatewayId || scope === "ingest", {
      path: ["gatewayId"],
      error: "only an ingest token can be tied to a gateway",
    }),
  response: token.extend({ secret: z.string() }),
});

export const revokeToken = contract({
  method: "DELETE",
  path: "/api/v1/tokens/{tokenId}",
  summary: "Revoke one of your API tokens, or as an admin anyone's",
  permission: "read",
  params: z.object({ tokenId: typed(100) }),
  response: done,
});
