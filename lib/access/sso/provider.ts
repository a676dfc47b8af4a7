import * as oidc from "openid-client";
import { z } from "zod";
import { ROLES, type Role, typed } from "@/lib/base/contract";
import { randomSecret } from "@/lib/base/digest";
import { settings } from "@/lib/base/settings";

/** What ties the provider's answer to the browser that asked for it. */
export interface Challenge {
  state: string;
  nonce: string;
  verifier: string;
}

/** A person is an issuer and a subject. The rest can change, and is never used to find them. */
export interface Identity {
  issuer: string;
  subject: string;
  name: string;
  email: string;
  role: Role | undefined;
}

export const isSsoOn = (): boolean => !!settings().ERAWATCH_OIDC_ISSUER && !settings().ERAWATCH_DEMO_PASSWORD;

function discover(): Promise<oidc.Configuration> {
  const { ERAWATCH_OIDC_ISSUER = "", ERAWATCH_OIDC_CLIENT_ID = "", ERAWATCH_OIDC_CLIENT_SECRET } = settings();
  const issuer = new URL(ERAWATCH_OIDC_ISSUER);
  // The settings allow plain HTTP on loopback alone.
  const execute = [
    oidc.enableNonRepudiationChecks,
    ...(issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : []),
  ];
  return oidc.discovery(issuer, ERAWATCH_OIDC_CLIENT_ID, ERAWATCH_OIDC_CLIENT_SECRET, undefined, {
    execute,
    timeout: 10,
  });
}

export async function begin(callbackUrl: string): Promise<{ url: string; challenge: Challenge }> {
  const challenge = { state: randomSecret(), nonce: randomSecret(), verifier: randomSecret() };
  const url = oidc.buildAuthorizationUrl(await discover(), {
    redirect_uri: callbackUrl,
    scope: settings().ERAWATCH_OIDC_SCOPES,
    state: challenge.state,
    nonce: challenge.nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(challenge.verifier),
    code_challenge_method: "S256",
  });
  return { url: url.href, challenge };
}

/** The highest role that any of the groups has. */
function roleOf(claim: unknown): Role | undefined {
  const given = settings();
  const groups: unknown[] = ["*", claim].flat();
  const mapped: Record<Role, string[]> = {
    viewer: given.ERAWATCH_OIDC_VIEWER_GROUPS,
    operator: given.ERAWATCH_OIDC_OPERATOR_GROUPS,
    approver: given.ERAWATCH_OIDC_APPROVER_GROUPS,
    admin: given.ERAWATCH_OIDC_ADMIN_GROUPS,
  };
  return ROLES.findLast((role) => mapped[role].some((group) => groups.includes(group)));
}

const text = typed(200).optional().catch(undefined);
const profile = z.object({ name: text, email: text, preferred_username: text });

export async function finish(answer: URL, { state, nonce, verifier }: Challenge): Promise<Identity> {
  const provider = await discover();
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  const tokens = await oidc.authorizationCodeGrant(provider, answer, checks);
  const signed = tokens.claims();
  if (!signed) throw new Error("The provider sent no ID token.");

  // Some providers put these in the ID token, and others only in UserInfo.
  const groupsClaim = settings().ERAWATCH_OIDC_GROUPS_CLAIM;
  const needsMore = !(groupsClaim in signed && "email" in signed) && provider.serverMetadata().userinfo_endpoint;
  const claims = { ...(needsMore && (await oidc.fetchUserInfo(provider, tokens.access_token, signed.sub))), ...signed };
  const { preferred_username: handle = signed.sub, email = handle, name = email } = profile.parse(claims);
  return {
    issuer: signed.iss,
    subject: signed.sub,
    name,
    email: email.toLowerCase(),
    role: roleOf(claims[groupsClaim]),
  };
}
