import { json } from "node:stream/consumers";
import { fromNodeProviderChain } from "@aws-sdk/credential-providers";
import { Sha256 } from "@smithy/core/checksum";
import { SignatureV4, type SignatureV4Init } from "@smithy/signature-v4";
import { messageOf, Refusal } from "@/lib/base/errors";
import { post } from "@/lib/base/outbound";
import { object } from "@/lib/ingest/formats/values";
import type { ProbeCredentials } from "./schemas";
import { type Authorise, LIMITS } from "./wire";

type Auth = ProbeCredentials["auth"];
export type AwsCredentials = SignatureV4Init["credentials"];

export const anonymous: Authorise = async (headers) => headers;

export const bearer =
  (token: string): Authorise =>
  async (headers) => ({ ...headers, authorization: `Bearer ${token}` });

export function requireEncrypted(address: string): void {
  const { protocol, hostname } = new URL(address);
  if (protocol !== "https:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
    throw new Refusal("invalid", `Credentials are sent only over HTTPS or to loopback, and ${address} is neither.`);
}

/** The client credentials grant of RFC 6749, for the resource of RFC 8707. */
async function fetchToken(auth: Extract<Auth, { kind: "oauth" }>, resource: string): Promise<string> {
  const { tokenUrl, clientId, clientSecret, scope } = auth;
  requireEncrypted(tokenUrl);
  const basic = Buffer.from([clientId, clientSecret].map(encodeURIComponent).join(":")).toString("base64");
  const { status, body } = await post(tokenUrl, {
    ...LIMITS,
    headers: { "content-type": "application/x-www-form-urlencoded", authorization: `Basic ${basic}` },
    body: new URLSearchParams({ grant_type: "client_credentials", resource, ...(scope && { scope }) }).toString(),
  });
  const { access_token: token, error } = object(await json(body).catch(() => undefined));
  if (status === 200 && typeof token === "string" && /^[!-~]+$/.test(token)) return token;
  const code = typeof error === "string" && /^[a-z_]{1,40}$/.test(error) ? `, ${error}` : "";
  throw new Refusal("invalid", `${new URL(tokenUrl).host} gave no token: HTTP ${status}${code}.`);
}

function signed(address: string, given: string | undefined, credentials: AwsCredentials): Authorise {
  const url = new URL(address);
  const region = given ?? /\.bedrock-agentcore\.([\w-]+)\.amazonaws\./.exec(url.hostname)?.[1];
  if (!region) throw new Refusal("invalid", "This address does not say which AWS region to sign for. Name it.");
  const signer = new SignatureV4({ service: "bedrock-agentcore", region, credentials, sha256: Sha256 });
  const target = {
    method: "POST",
    protocol: url.protocol,
    hostname: url.hostname,
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
  };
  return (headers, body) =>
    signer.sign({ ...target, body, headers: { ...headers, host: url.host } }).then(
      (request) => request.headers,
      (error: unknown) => Promise.reject(new Refusal("unavailable", `Cannot sign for AWS: ${messageOf(error)}`)),
    );
}

export async function authoriserFor(url: string, auth: Auth, aws?: AwsCredentials): Promise<Authorise> {
  if (auth.kind === "none") return anonymous;
  requireEncrypted(url);
  if (auth.kind === "sigv4") return signed(url, auth.region, aws ?? fromNodeProviderChain());
  return bearer(auth.kind === "bearer" ? auth.token : await fetchToken(auth, url));
}
