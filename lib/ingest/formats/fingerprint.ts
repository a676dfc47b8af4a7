import { fingerprint } from "@/lib/base/digest";
import { remembering } from "./memo";
import { idText } from "./values";

const fingerprints = remembering(fingerprint);

/** All that is kept of a token's id or a session id. */
export function fingerprintOf(value: unknown): string | undefined {
  const id = idText(value);
  return id && fingerprints(id);
}
