import { isSharedName } from "@/lib/protocol/client-names";

/** What traffic says of its sender. Either part may be empty. */
export interface Claim {
  name: string;
  caller: string;
}

export const UNIDENTIFIED = "unidentified";
const UNNAMED = "unnamed";

/** Takes the names past a gateway's cap. No client can claim it, since names are stored trimmed. */
export const OVERFLOW: Claim = { name: " overflow", caller: "" };

export const claimKey = ({ name, caller }: Claim): string => `${name}\n${caller}`;

/** The identity that a claim falls under, unless an operator has given that very caller one. */
export function identityFor(claim: Claim, splitByOperator: boolean): Claim {
  const toldByCaller = claim.name === "" || splitByOperator || isSharedName(claim.name);
  return toldByCaller ? claim : { name: claim.name, caller: "" };
}

export function newClientFor({ name, caller }: Claim): { name: string; caller: string | null } {
  if (name === OVERFLOW.name) return { name: "(other clients)", caller: null };
  return { name: name || (caller ? UNNAMED : UNIDENTIFIED), caller: caller || null };
}
