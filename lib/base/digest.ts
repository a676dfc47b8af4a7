import { hash, randomBytes } from "node:crypto";

export const sha256 = (content: string | Uint8Array): string => hash("sha256", content, "hex");

/** Stands for a token id or session id: enough to tell them apart, useless to replay. */
export const fingerprint = (text: string): string => hash("sha256", text, "base64url").slice(0, 14);

export const randomSecret = (): string => randomBytes(32).toString("base64url");
