import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { APIError } from "better-auth/api";
import { z } from "zod";
import { audited } from "@/lib/audit/chain";
import { log } from "@/lib/base/log";
import { prisma } from "@/lib/base/prisma";
import { publicUrl, settings } from "@/lib/base/settings";
import { DAY, SECOND } from "@/lib/base/time";
import { isSameOrigin } from "./origin";
import { limitAttempts } from "./sign-in-limits";
import { SSO_PATHS, singleSignOn } from "./sso/endpoints";

const BASE_PATH = "/api/auth";
const SIGN_IN = "/sign-in/email";
/** better-auth's other endpoints would write without an audit entry. */
const OPEN_ENDPOINTS: readonly string[] = [SIGN_IN, "/sign-out", ...Object.values(SSO_PATHS)];
const SESSION_LASTS = 7 * DAY;
const MAX_BODY_BYTES = 4096;

/** Every session, however it begins, passes here. */
async function admit({ userId }: { userId: string }): Promise<void> {
  const user = await prisma().user.findUniqueOrThrow({ where: { id: userId } });
  if (user.disabled) throw new APIError("FORBIDDEN", { message: "This account is disabled." });
  await audited(user, async (_, audit) => audit("user.signIn", `user:${userId}`));
}

async function recordSignOut({ userId, expiresAt }: { userId: string; expiresAt: Date }): Promise<void> {
  // better-auth also deletes a session that it finds expired, which nobody did.
  if (expiresAt <= new Date()) return;
  const user = await prisma().user.findUniqueOrThrow({ where: { id: userId } });
  await audited(user, async (_, audit) => audit("user.signOut", `user:${userId}`));
}

function configure(): Pick<ReturnType<typeof betterAuth>, "handler"> & {
  api: { getSession(request: { headers: Headers }): Promise<{ user: { id: string } } | null> };
} {
  const { port } = new URL(publicUrl());
  return betterAuth({
    secret: settings().ERAWATCH_SESSION_SECRET,
    baseURL: publicUrl(),
    trustedOrigins: (request) => (request && isSameOrigin(request) ? [request.headers.get("origin")] : []),
    database: prismaAdapter(prisma(), { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    session: { expiresIn: SESSION_LASTS / SECOND, disableSessionRefresh: true },
    plugins: [singleSignOn],
    // Cookies ignore ports, so two servers on one machine would otherwise sign each other out.
    advanced: { cookiePrefix: `erawatch${port}` },
    // Its own limit counts in one process's memory, and by address alone.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level === "error" ? "warn" : "debug"](message) },
    databaseHooks: { session: { create: { before: admit }, delete: { after: recordSignOut } } },
  });
}

let configured: ReturnType<typeof configure> | undefined;

function auth(): ReturnType<typeof configure> {
  configured ??= configure();
  return configured;
}

const refuse = (status: number): Response => new Response(null, { status });

export async function handleSessionRequest(request: Request): Promise<Response> {
  const endpoint = new URL(request.url).pathname.slice(BASE_PATH.length);
  if (!OPEN_ENDPOINTS.includes(endpoint)) return refuse(404);
  if (request.method === "GET") return auth().handler(request);

  // Signing in is a write too: another site could otherwise sign a visitor in as someone of its choice.
  if (!isSameOrigin(request)) return refuse(403);
  if (request.headers.has("transfer-encoding")) return refuse(411);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) return refuse(413);
  if (endpoint !== SIGN_IN) return auth().handler(request);

  const given = z.object({ email: z.string() }).safeParse(
    await request
      .clone()
      .json()
      .catch(() => null),
  ).data;
  if (!given) return refuse(400);
  // The server has replaced this header by the one address that it trusts.
  return limitAttempts(given.email, request.headers.get("x-forwarded-for") ?? "", () => auth().handler(request));
}

export async function signedInUserId(headers: Headers): Promise<string | undefined> {
  return headers.has("cookie") ? (await auth().api.getSession({ headers }))?.user.id : undefined;
}
