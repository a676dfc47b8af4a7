import type { IncomingMessage, ServerResponse } from "node:http";
import { randomSecret } from "@/lib/base/digest";

export interface Exposure {
  dev: boolean;
  isBehindTls: boolean;
  /** How many proxies in front add to X-Forwarded-For. */
  proxies: number;
}

/** Each proxy adds the address that it heard from. Whatever stands further left, the sender wrote itself. */
export function senderOf({ headers, socket }: IncomingMessage, proxies: number): string {
  const forwarded = String(headers["x-forwarded-for"] ?? "").split(",");
  const hops = [...forwarded.map((hop) => hop.trim()).filter(Boolean), socket.remoteAddress ?? ""];
  return hops[Math.max(hops.length - 1 - proxies, 0)] ?? "";
}

const policyFor = (nonce: string, dev: boolean): string =>
  [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    // Charts and dialogs are placed by style attributes, which cannot carry a nonce.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");

/** Here and not in a Next proxy, which would cut every upload off at 10 MB. */
export function secure(
  request: IncomingMessage,
  response: ServerResponse,
  { dev, isBehindTls, proxies }: Exposure,
): void {
  const nonce = randomSecret();
  const policy = policyFor(nonce, dev);
  // Next takes the nonce for its own scripts from the request's copy of the policy.
  Object.assign(request.headers, {
    "content-security-policy": policy,
    "x-nonce": nonce,
    "x-forwarded-for": senderOf(request, proxies),
  });
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
  if (isBehindTls) response.setHeader("strict-transport-security", "max-age=31536000");
}
