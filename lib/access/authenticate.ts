import type { Actor } from "@/lib/audit/chain";
import type { Role } from "@/lib/base/contract";
import { sha256 } from "@/lib/base/digest";
import { settings } from "@/lib/base/settings";
import { pool, query } from "@/lib/base/sql";
import { signedInUserId } from "./sessions";

export interface Principal extends Actor {
  role: Role;
  via: "session" | "token";
  /** Set for a token that may send records for this gateway alone. */
  gatewayId?: string | null;
}

type Holder = Omit<Principal, "via">;

async function holderOf(token: string): Promise<Holder | undefined> {
  // Hashes are compared, so the time that a comparison takes says nothing about a token.
  const hash = sha256(token);
  const { ERAWATCH_BOOTSTRAP_TOKEN: bootstrap, ERAWATCH_LOCAL_TOKEN: local } = settings();
  if (bootstrap && hash === sha256(bootstrap)) return { id: "bootstrap", name: "Bootstrap token", role: "admin" };
  if (local && hash === sha256(local)) return { id: "local", name: "Server's command line", role: "admin" };
  const text = "SELECT u.id, u.name, u.role FROM api_token t JOIN app_user u ON u.id = t.user_id WHERE t.hash = $1";
  return (await query<Holder>(pool(), text, [hash]))[0];
}

export async function authenticate(headers: Headers): Promise<Principal | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token) {
    const holder = await holderOf(token);
    return holder && { ...holder, via: "token" };
  }
  const userId = await signedInUserId(headers);
  const [user] = userId
    ? await query<Holder>(pool(), "SELECT id, name, role FROM app_user WHERE id = $1", [userId])
    : [];
  return user && { ...user, via: "session" };
}
