import { type KeyObject, sign, verify } from "node:crypto";
import { z } from "zod";

export const envelopeSchema = z.object({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.string() })).max(16),
});
export type Envelope = z.infer<typeof envelopeSchema>;

/** DSSE's pre-authentication encoding: the bytes that are signed. */
export const signedBytes = (payloadType: string, payload: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(payloadType)} ${payloadType} ${payload.length} `), payload]);

export function seal(payloadType: string, payload: Buffer, key: KeyObject, keyid: string): Envelope {
  const sig = sign(null, signedBytes(payloadType, payload), key).toString("base64");
  return { payloadType, payload: payload.toString("base64"), signatures: [{ keyid, sig }] };
}

/** The payload, if this key signed it. `keyid` is only a hint, and is not looked at. */
export function unseal({ payloadType, payload, signatures }: Envelope, key: KeyObject): Buffer | undefined {
  const bytes = Buffer.from(payload, "base64");
  const message = signedBytes(payloadType, bytes);
  return signatures.some(({ sig }) => verify(null, message, key, Buffer.from(sig, "base64"))) ? bytes : undefined;
}
