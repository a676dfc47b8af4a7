import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { audited } from "@/lib/audit/chain";
import { log } from "@/lib/base/log";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";

/** better-auth's other endpoints would write without an audit entry. */
const OPEN_ENDPOINTS: readonly string[] = ["/api/auth/sign-in/email", "/api/auth/sign-out"];

function configure(): Pick<ReturnType<typeof betterAuth>, "handler"> & {
  api: { getSession(request: { headers: Headers }): Promise<{ user: { id: string } } | null> };
} {
  const { ERAWATCH_SESSION_SECRET, ERAWATCH_URL, PORT } = settings();
  return betterAuth({
    secret: ERAWATCH_SESSION_SECRET,
    baseURL: ERAWATCH_URL ?? `http://localhost:${PORT}`,
    trustedOrigins: (request) => (request && isSameOrigin(request) ? [request.headers.get("origin")] : []),
    database: prismaAdapter(prisma(), { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    // Cookies ignore ports, so two servers on one machine would otherwise sign each other out.
    advanced: { cookiePrefix: `erawatch-${PORT}` },
    rateLimit: { customRules: { "/sign-in/email": { window: 60, max: 20 } } },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level === "error" ? "warn" : "debug"](message) },
    databaseHooks: {
      session: {
        create: {
          before: async ({ userId }) => {
            const user = await prisma().user.findUniqueOrThrow({ where: { id: userId } });
            await audited(user, async (_, audit) => audit("user.signIn", `user:${userId}`));
          },
        },
      },
    },
  });
}

let configured: ReturnType<typeof configure> | undefined;

function auth(): ReturnType<typeof configure> {
  configured ??= configure();
  return configured;
}

/** Whether a browser sent this from one of Erawatch's own pages. */
export function isSameOrigin({ headers }: { headers: Headers }): boolean {
  const origin = headers.get("origin") ?? "";
  if (!URL.canParse(origin)) return false;
  const { ERAWATCH_URL } = settings();
  return new URL(origin).host === headers.get("host") || (!!ERAWATCH_URL && origin === new URL(ERAWATCH_URL).origin);
}

export async function handleSessionRequest(request: Request): Promise<Response> {
  return OPEN_ENDPOINTS.includes(new URL(request.url).pathname)
    ? auth().handler(request)
    : new Response(null, { status: 404 });
}

export async function signedInUserId(headers: Headers): Promise<string | undefined> {
  return headers.has("cookie") ? (await auth().api.getSession({ headers }))?.user.id : undefined;
}
