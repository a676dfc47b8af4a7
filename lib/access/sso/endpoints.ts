import type { BetterAuthPlugin, GenericEndpointContext } from "better-auth";
import { APIError, createAuthEndpoint, getSessionFromCtx } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";
import { log } from "@/lib/base/log";
import { publicUrl } from "@/lib/base/settings";
import { HOUR } from "@/lib/base/time";
import type { SsoFailure } from "../schemas";
import { userFor } from "./people";
import { begin, type Challenge, finish, isSsoOn } from "./provider";

export const SSO_PATHS = { start: "/sso/start", callback: "/sso/callback" } as const;

/** Groups are read at sign-in, so this is how long a role can outlast them. */
const SESSION_LASTS = 12 * HOUR;
const SECONDS_TO_ANSWER = 600;

type Context = GenericEndpointContext;
type Pending = Challenge & { linkTo?: string };

const callbackUrl = ({ context }: Context): string => context.baseURL + SSO_PATHS.callback;
const pendingCookie = ({ context }: Context): ReturnType<typeof context.createAuthCookie> =>
  context.createAuthCookie("sso", { maxAge: SECONDS_TO_ANSWER });

function logFailure(error: unknown): undefined {
  // The provider's own code, such as invalid_client, is what tells an admin which setting is wrong.
  log.warn({ error, code: (error as { error?: unknown }).error }, "Single sign-on failed");
}

async function start(ctx: Context, isLinking: boolean): Promise<{ url: string }> {
  if (!isSsoOn()) throw new APIError("NOT_FOUND");
  const linkTo = isLinking ? (await getSessionFromCtx(ctx))?.user.id : undefined;
  if (isLinking && !linkTo) throw new APIError("UNAUTHORIZED");
  const begun = await begin(callbackUrl(ctx)).catch(logFailure);
  if (!begun) throw new APIError("BAD_GATEWAY");
  const pending: Pending = { ...begun.challenge, linkTo };
  const { name, attributes } = pendingCookie(ctx);
  await ctx.setSignedCookie(name, JSON.stringify(pending), ctx.context.secret, attributes);
  return { url: begun.url };
}

async function complete(ctx: Context): Promise<SsoFailure | undefined> {
  const { name, attributes } = pendingCookie(ctx);
  const kept = await ctx.getSignedCookie(name, ctx.context.secret);
  ctx.setCookie(name, "", { ...attributes, maxAge: 0 });
  if (!kept || !ctx.request) return "expired";
  const { linkTo, ...challenge }: Pending = JSON.parse(kept);
  if (linkTo && linkTo !== (await getSessionFromCtx(ctx))?.user.id) return "expired";

  // Behind a proxy the request's own address is not the one that the provider was given.
  const answer = new URL(callbackUrl(ctx) + new URL(ctx.request.url).search);
  const identity = await finish(answer, challenge).catch(logFailure);
  const user = identity ? await userFor(identity, linkTo) : "refused";
  if (typeof user === "string") return user;
  const expiresAt = new Date(Date.now() + SESSION_LASTS);
  const session = await ctx.context.internalAdapter.createSession(user.id, false, { expiresAt }, true);
  await setSessionCookie(ctx, { session, user });
  return undefined;
}

/** better-auth's own providers would create and link users outside an audited write. */
export const singleSignOn: BetterAuthPlugin = {
  id: "single-sign-on",
  endpoints: {
    startSso: createAuthEndpoint(
      SSO_PATHS.start,
      { method: "POST", body: z.object({ link: z.boolean().default(false) }) },
      (ctx) => start(ctx, ctx.body.link),
    ),
    completeSso: createAuthEndpoint(SSO_PATHS.callback, { method: "GET" }, async (ctx) => {
      const failure = await complete(ctx);
      throw ctx.redirect(publicUrl() + (failure ? `/sign-in?failure=${failure}` : "/"));
    }),
  },
};
