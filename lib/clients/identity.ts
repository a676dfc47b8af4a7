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

/** An identity on record. */
export interface Rule extends Claim {
  clientId: number;
  splitByCaller: boolean;
}

/** Says whose a claim is. It must be given the rules for the claims' names, with their callers and with none. */
export class Rules {
  private readonly byClaim = new Map<string, Rule>();

  constructor(rules: Rule[]) {
    this.add(rules);
  }

  add(rules: Rule[]): void {
    for (const rule of rules) this.byClaim.set(claimKey(rule), rule);
  }

  private identityOf(claim: Claim): Claim {
    const general = { name: claim.name, caller: "" };
    const isToldByCaller =
      this.byClaim.has(claimKey(claim)) ||
      this.byClaim.get(claimKey(general))?.splitByCaller ||
      claim.name === "" ||
      isSharedName(claim.name);
    return isToldByCaller ? claim : general;
  }

  ruleFor(claim: Claim): Rule | undefined {
    return this.byClaim.get(claimKey(this.identityOf(claim)));
  }

  clientOf(claim: Claim): number | undefined {
    return this.ruleFor(claim)?.clientId;
  }

  /** The identities that these claims need and that are not on record, each once. */
  missingFor(claims: Claim[]): Claim[] {
    const missing = claims.filter((claim) => !this.ruleFor(claim)).map((claim) => this.identityOf(claim));
    return [...new Map(missing.map((identity) => [claimKey(identity), identity])).values()];
  }
}

export function newClientFor({ name, caller }: Claim): { name: string; caller: string | null } {
  if (name === OVERFLOW.name) return { name: "(other clients)", caller: null };
  return { name: name || (caller ? UNNAMED : UNIDENTIFIED), caller: caller || null };
}
