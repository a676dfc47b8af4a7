export const SIGNALS = ["headers", "bodies", "outcome", "caller"] as const;
export type Signal = (typeof SIGNALS)[number];

export const SOURCE_NAMES = [
  "application",
  "spans",
  "cloudtrail",
  "waf",
  "interceptor",
  "access",
  "otel",
  "exchange",
] as const;
export type SourceName = (typeof SOURCE_NAMES)[number];

interface SourceKind {
  /** Stored with each request: never reuse one. */
  bit: number;
  title: string;
  /** With every record. See `SIGHT_BITS` for the rest. */
  sees: readonly Signal[];
}

export const SOURCE_KINDS: Record<SourceName, SourceKind> = {
  application: { bit: 1, title: "Application logs", sees: ["bodies"] },
  spans: { bit: 2, title: "Spans", sees: ["outcome"] },
  cloudtrail: { bit: 4, title: "CloudTrail", sees: ["bodies", "outcome", "caller"] },
  waf: { bit: 8, title: "WAF logs", sees: ["headers"] },
  interceptor: { bit: 128, title: "Interceptor", sees: ["headers", "bodies", "outcome", "caller"] },
  access: { bit: 64, title: "Access logs", sees: [] },
  otel: { bit: 32, title: "OpenTelemetry", sees: ["outcome"] },
  exchange: { bit: 16, title: "Exchanges", sees: ["headers", "bodies", "outcome", "caller"] },
};

export const sourcesIn = (bits: number): SourceName[] => SOURCE_NAMES.filter((name) => bits & SOURCE_KINDS[name].bit);

/** What an access log or a span sees depends on how it is set up, so a record adds these bits for what it showed. */
export const SIGHT_BITS = { headers: 0x1000, bodies: 0x2000, outcome: 0x4000, caller: 0 } satisfies Record<
  Signal,
  number
>;

/** Whether any of a request's sources sees this. */
export const shows = (bits: number, signal: Signal): boolean =>
  (bits & SIGHT_BITS[signal]) !== 0 || sourcesIn(bits).some((name) => SOURCE_KINDS[name].sees.includes(signal));

/** Sources whose ids may not be the gateway's own, the least complete first. */
const MAY_NOT_JOIN: SourceName[] = ["waf", "otel", "interceptor"];
const STANDINGS: number[] = MAY_NOT_JOIN.map((name) => SOURCE_KINDS[name].bit);
export const FULL_STANDING: number = STANDINGS.length;
const KIND_BITS = 0xfff;

/** A request does not count near one of higher standing: it is most likely that one again, under another id. */
export function standingOf(bits: number): number {
  let others = bits & KIND_BITS;
  for (let standing = 0; standing < FULL_STANDING; standing++) {
    others &= ~(STANDINGS[standing] as number);
    if (others === 0) return standing;
  }
  return FULL_STANDING;
}

/** What goes unseen without each signal, and the step that brings it. */
export const BLIND_SPOTS: Record<Signal, { title: string; effect: string; remedy: string }> = {
  headers: {
    title: "Version headers",
    effect:
      "The exact version of a legacy call is inferred at best, and a client that omits the header goes unnoticed.",
    remedy: "Turn on WAF logging for the gateway, or add the interceptor. Behind another gateway, log the header.",
  },
  bodies: {
    title: "Client names and handshakes",
    effect: "Clients may have no names, and with no answers to handshakes, fallbacks and downgrades go unnoticed.",
    remedy:
      "Turn on CloudTrail data events for the gateway, or its APPLICATION_LOGS delivery. Behind another gateway, log the bodies.",
  },
  outcome: {
    title: "Error codes",
    effect: "-32020, -32021 and -32022 cannot be counted.",
    remedy:
      "Turn on CloudTrail data events for the gateway, or its TRACES delivery. Behind another gateway, log the code.",
  },
  caller: {
    title: "Callers",
    effect: "Legacy calls cannot be tied to a client, and fallbacks, downgrades and blocked clients go unnoticed.",
    remedy: "Turn on CloudTrail data events for the gateway. Behind another gateway, log the authenticated caller.",
  },
};
