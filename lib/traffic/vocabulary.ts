export const BASES = ["stated", "assumed", "inferred", "era", "none"] as const;
export type Basis = (typeof BASES)[number];

/** `negotiated` is a handshake or a discovery that succeeded. */
export const ROLES = ["working", "negotiated", "other"] as const;
export type RequestRole = (typeof ROLES)[number];

/** The refusals that a migration causes. */
export const REFUSALS = ["-32020", "-32021", "-32022", "otherVersionRefusals"] as const;
export const FAULTS = [...REFUSALS, "unknownMethod", "unauthorised"] as const;
export type Fault = (typeof FAULTS)[number];

export const BLOCKING_FAULTS: readonly Fault[] = ["-32020", "-32022", "otherVersionRefusals"];

/** Worst first. */
export const FINDING_KINDS = ["blocked", "downgrade", "missingHeader", "fallback"] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export const FINDING_TITLES: Record<FindingKind, string> = {
  blocked: "Blocked",
  downgrade: "Downgrade",
  missingHeader: "Missing header",
  fallback: "Fallback",
};

/** Stands for the values past a cap on distinct names. */
export const OTHERS = "(others)";

/** What folding concludes about a request. */
export interface Attribution {
  clientId: number;
  caller?: string;
  build?: string;
  connectionId?: number;
  version: string;
  basis: Basis;
  role: RequestRole;
  fault?: Fault;
  /** For a fault: whether a retry succeeded. Absent where the sender cannot be followed. */
  recovered?: boolean;
}

export const CLIENT_GROUPS = ["modern", "legacyOnly", "uncertain"] as const;
export type ClientGroup = (typeof CLIENT_GROUPS)[number];
