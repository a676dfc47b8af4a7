import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "@/lib/base/digest";
import { Refusal } from "@/lib/base/errors";
import { prisma, type Transaction } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { type Actor, type Audit, audited, SYSTEM } from "./chain";

export const SIGNING_KEY_FILE = "signing-key.pem";

const keyFile = (): string => join(settings().ERAWATCH_DATA_DIR, SIGNING_KEY_FILE);
const publicPemOf = (key: KeyObject): string => createPublicKey(key).export({ type: "spki", format: "pem" }).toString();

/** The SHA-256 of the public key's DER form. */
export const keyIdOf = (pem: string): string => sha256(createPublicKey(pem).export({ type: "spki", format: "der" }));

function ownKey(): KeyObject | undefined {
  const pem = settings().ERAWATCH_SIGNING_KEY ?? (existsSync(keyFile()) ? readFileSync(keyFile(), "utf8") : undefined);
  if (pem === undefined) return undefined;
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {}
  throw new Refusal("conflict", "The signing key is no Ed25519 private key in PEM form.");
}

function newKey(): KeyObject {
  const { privateKey } = generateKeyPairSync("ed25519");
  mkdirSync(dirname(keyFile()), { recursive: true, mode: 0o700 });
  writeFileSync(keyFile(), privateKey.export({ type: "pkcs8", format: "pem" }), {
    mode: 0o600,
    flag: "wx",
    flush: true,
  });
  return privateKey;
}

const keyOnRecord = async (tx: Transaction): Promise<string | undefined> =>
  (await tx.signingKey.findFirst({ orderBy: { id: "desc" } }))?.publicKey;

async function recordOwnKey(tx: Transaction, audit: Audit): Promise<string> {
  const publicKey = publicPemOf(ownKey() ?? newKey());
  await tx.signingKey.create({ data: { publicKey } });
  audit("signingKey.adopt", "signingKey", { keyId: keyIdOf(publicKey), publicKey });
  return publicKey;
}

/** The first process to need a key makes it. */
export async function publicKey(): Promise<string> {
  return (
    (await keyOnRecord(prisma())) ??
    audited(SYSTEM, async (tx, audit) => (await keyOnRecord(tx)) ?? recordOwnKey(tx, audit))
  );
}

/** For a key that was lost or is being rotated. Earlier bundles need the earlier public key, which the audit log keeps. */
export const adoptKey = (actor: Actor): Promise<string> => audited(actor, recordOwnKey);

/** The private key stays out of the database. A process with another one would sign bundles that nobody can verify. */
export async function signingKey(): Promise<{ key: KeyObject; pem: string }> {
  const pem = await publicKey();
  const key = ownKey();
  if (key && publicPemOf(key) === pem) return { key, pem };
  throw new Refusal(
    "conflict",
    `This process does not hold the signing key that is on record. Give it that ${SIGNING_KEY_FILE}, or set ERAWATCH_SIGNING_KEY. If the key is lost, an admin can adopt a new one on the Audit screen.`,
  );
}
