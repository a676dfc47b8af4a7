import { symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";
import { Refusal } from "@/lib/base/errors";
import { settings } from "@/lib/base/settings";
import { query, type Sql } from "@/lib/base/sql";

/** What lets anyone post in a channel's name, so the database holds it only encrypted. */
export interface Destination {
  url: string;
  /** Signs a webhook's messages. */
  secret: string | null;
}

/** A migration leaves JSON, where encrypted text is hexadecimal. */
const PLAIN = "{";

export function seal(destination: Destination): Promise<string> {
  const key = settings().ERAWATCH_SECRETS_KEY;
  if (key) return symmetricEncrypt({ key, data: JSON.stringify(destination) });
  throw new Refusal(
    "conflict",
    "A channel's address is stored encrypted. Give every process the same ERAWATCH_SECRETS_KEY, such as from openssl rand -hex 32.",
  );
}

/** Fails as `unavailable`, since another process may hold the key, or this one be given it. */
export async function unseal(sealed: string): Promise<Destination> {
  if (sealed.startsWith(PLAIN)) return JSON.parse(sealed);
  try {
    return JSON.parse(await symmetricDecrypt({ key: settings().ERAWATCH_SECRETS_KEY ?? "", data: sealed }));
  } catch {
    throw new Refusal(
      "unavailable",
      "This process lacks the ERAWATCH_SECRETS_KEY that the channel was saved with. If that is lost, add the channel again.",
    );
  }
}

/** Encrypts what a migration has left plain, if this process has the key. */
export async function sealPlainChannels(sql: Sql): Promise<void> {
  if (!settings().ERAWATCH_SECRETS_KEY) return;
  const text = "SELECT id, sealed FROM alert_channel WHERE starts_with(sealed, $1)";
  for (const { id, sealed } of await query<{ id: number; sealed: string }>(sql, text, [PLAIN]))
    await query(sql, "UPDATE alert_channel SET sealed = $2 WHERE id = $1", [id, await seal(JSON.parse(sealed))]);
}
