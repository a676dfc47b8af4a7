export const SIGNALS = ["headers", "bodies", "outcome", "caller"] as const;
export type Signal = (typeof SIGNALS)[number];

export const SOURCE_NAMES = ["application", "spans", "cloudtrail", "waf", "exchange"] as const;
export type SourceName = (typeof SOURCE_NAMES)[number];

interface SourceKind {
  /** Stored with each request: never reuse one. */
  bit: number;
  title: string;
  sees: readonly Signal[];
}

export const SOURCE_KINDS: Record<SourceName, SourceKind> = {
  application: { bit: 1, title: "Application logs", sees: ["bodies"] },
  spans: { bit: 2, title: "Spans", sees: ["outcome"] },
  cloudtrail: { bit: 4, title: "CloudTrail", sees: ["bodies", "outcome", "caller"] },
  waf: { bit: 8, title: "WAF logs", sees: ["headers"] },
  exchange: { bit: 16, title: "Exchanges", sees: ["headers", "bodies", "outcome", "caller"] },
};

export const sourcesIn = (bits: number): SourceName[] => SOURCE_NAMES.filter((name) => bits & SOURCE_KINDS[name].bit);

/** Whether any of a request's sources sees this. */
export const shows = (bits: number, signal: Signal): boolean =>
  sourcesIn(bits).some((name) => SOURCE_KINDS[name].sees.includes(signal));

/** What goes unseen without each signal, and the step that brings it. */
export const BLIND_SPOTS: Record<Signal, { title: string; effect: string; remedy: string }> = {
  headers: {
    title: "Version headers",
    effect:
      "The exact version of a legacy call is inferred at best, and a client that omits the header goes unnoticed.",
    remedy: "Attach a WAF web ACL to the gateway, turn on its logging and upload those logs.",
  },
  bodies: {
    title: "Client names and handshakes",
    effect: "Clients have no names, and what they ask for and are offered is unknown.",
    remedy: "Turn on CloudTrail data events for the gateway, or its APPLICATION_LOGS delivery, and upload them.",
  },
  outcome: {
    title: "Error codes",
    effect: "-32020, -32021 and -32022 cannot be counted.",
    remedy: "Turn on CloudTrail data events for the gateway, or its TRACES delivery, and upload them.",
  },
  caller: {
    title: "Callers",
    effect: "Legacy calls cannot be tied to a client, and fallbacks, downgrades and blocked clients go unnoticed.",
    remedy: "Turn on CloudTrail data events for the gateway and upload them.",
  },
};
