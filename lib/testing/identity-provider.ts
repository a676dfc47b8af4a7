import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

/** A real OpenID provider on loopback. Whoever is `idp.person` is signed in without a form. */
export async function startIdentityProvider(erawatchUrl) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = { client_id: "erawatch", client_secret: "a client secret" };
  const idp = {
    issuer,
    person: undefined,
    settings: {
      ERAWATCH_OIDC_ISSUER: issuer,
      ERAWATCH_OIDC_CLIENT_ID: client.client_id,
      ERAWATCH_OIDC_CLIENT_SECRET: client.client_secret,
      ERAWATCH_OIDC_VIEWER_GROUPS: "staff",
      ERAWATCH_OIDC_APPROVER_GROUPS: "security, architects",
      ERAWATCH_OIDC_ADMIN_GROUPS: "platform",
    },
    stop: () => server.close().closeAllConnections(),
  };
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${erawatchUrl}/api/auth/sso/callback`] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a cookie key"] },
    pkce: { required: () => true },
    claims: { profile: ["name", "groups"], email: ["email"] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => idp.person }),
  });

  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
    const accountId = idp.person.sub;
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid profile email");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return idp;
}
