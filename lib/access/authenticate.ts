import type { Actor } from "@/lib/audit/chain";
import type { Role } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { settings } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { MINUTE } from "@/lib/base/time";
import type { TokenScope } from "./schemas";
import { signedInUserId } from "./sessions";
import { pausesAt } from "./token-pause";
import { PASSWORD_PROVIDER } from "./users";

export interface Principal extends Actor {
  role: Role;
  via: "session" | "token";
  scope: TokenScope;
  /** Set for a token that may send records for this gateway alone. */
  gatewayId?: string | null;
  /** When its token expires. */
  expiresAt?: number;
}

type Holder = Principal & { lastUsedAt: number | null; confirmedAt: number | null };

const NOTE_USE_EVERY = 5 * MINUTE;

// A token never holds more than its owner does now, and one without an owner holds what its scope needs.
const HOLDER = `
  SELECT coalesce(u.id, 'token:' || t.id) AS id, coalesce(u.name, t.name) AS name,
         CASE WHEN t.scope = 'read' THEN 'viewer' ELSE coalesce(u.role, 'operator') END AS role, 'token' AS via,
         t.scope, t.gateway_id AS "gatewayId", t.expires_at AS "expiresAt", t.last_used_at AS "lastUsedAt",
         (SELECT max(updated_at) FROM account WHERE user_id = u.id AND provider_id <> $2) AS "confirmedAt"
  FROM api_token t LEFT JOIN app_user u ON u.id = t.user_id
  WHERE t.hash = $1 AND t.expires_at > now() AND u.disabled IS NOT TRUE`;

async function holderOf(token: string): Promise<Principal | undefined> {
  // Hashes are compared, so the time that a comparison takes says nothing about a token.
  const hash = sha256(token);
  const { ERAWATCH_BOOTSTRAP_TOKEN: bootstrap, ERAWATCH_LOCAL_TOKEN: local } = settings();
  const admin = { role: "admin", via: "token", scope: "full" } as const;
  if (bootstrap && hash === sha256(bootstrap)) return { id: "bootstrap", name: "Bootstrap token", ...admin };
  if (local && hash === sha256(local)) return { id: "local", name: "Server's command line", ...admin };

  const [holder] = await query<Holder>(pool(), HOLDER, [hash, PASSWORD_PROVIDER]);
  if (!holder || (pausesAt(holder.scope, holder.confirmedAt) ?? Number.POSITIVE_INFINITY) <= Date.now())
    return undefined;
  if ((holder.lastUsedAt ?? 0) < Date.now() - NOTE_USE_EVERY) {
    await query(pool(), "UPDATE api_token SET last_used_at = now() WHERE hash = $1", [hash]);
  }
  return holder;
}

export async function authenticate(headers: Headers): Promise<Principal | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token) return holderOf(token);
  const userId = await signedInUserId(headers);
  const text = "SELECT id, name, role, 'session' AS via, 'full' AS scope FROM app_user WHERE id = $1 AND NOT disabled";
  return userId ? (await query<Principal>(pool(), text, [userId]))[0] : undefined;
}
