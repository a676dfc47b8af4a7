import { FIRST_MODERN_VERSION, FIRST_VERSION_WITH_HEADER, isNewer } from "@/lib/protocol/versions";

export type Subject = "client" | "gateway";

export interface Scenario {
  id: string;
  group: string;
  title: string;
  /** What has to be seen for a pass. */
  meaning: string;
  /** The first version that has it. */
  since?: string;
  /** Whose cell is not passed without it. */
  essentialFor?: Subject[];
}

const MODERN = { since: FIRST_MODERN_VERSION };

const GROUPS = {
  Basics: {
    discovery: {
      title: "Discovery or handshake",
      meaning: "The version is agreed on, by server/discover or by initialize.",
      essentialFor: ["gateway"],
    },
    "tool-listing": {
      title: "Tool listing",
      meaning: "tools/list gives well-formed tools.",
      essentialFor: ["gateway"],
    },
    "tool-call": { title: "Tool call", meaning: "A tool is called, and answers.", essentialFor: ["client"] },
    "authenticated-call": { title: "Authenticated call", meaning: "A tool is called with valid credentials." },
    streaming: { title: "Streaming", meaning: "Progress arrives over SSE before the result, and both are read." },
    "trace-context": { title: "Trace context", meaning: "traceparent is sent, and is passed on to the target." },
  },
  "Versions and headers": {
    "version-header": {
      title: "Explicit version header",
      meaning: "Requests name the agreed version in MCP-Protocol-Version, and are served as that version.",
      since: FIRST_VERSION_WITH_HEADER,
      essentialFor: ["client"],
    },
    "missing-header": {
      title: "Missing version header",
      meaning: "A legacy request without it is served as 2025-03-26 or refused. A modern one is refused.",
    },
    "request-meta": { title: "Request _meta", meaning: "Each request has its version and capabilities.", ...MODERN },
    fallback: { title: "Fallback", meaning: "Refused a newer version, the client goes on with this one." },
    refusal: { title: "Unlisted version", meaning: "The gateway turns down this version, which it does not list." },
  },
  Errors: {
    "error-32020": { title: "-32020", meaning: "Headers that contradict the body get 400 and -32020.", ...MODERN },
    "error-32021": { title: "-32021", meaning: "A missing client capability gets 400 and -32021.", ...MODERN },
    "error-32022": { title: "-32022", meaning: "An unknown version gets 400, -32022 and the served ones.", ...MODERN },
    "unknown-method": { title: "Unknown method", meaning: "It gets 404 and -32601.", ...MODERN },
  },
  "Working without sessions": {
    "interrupted-call": {
      title: "Interrupted call",
      meaning: "A call whose stream is cut is retried, and its side effect happens once.",
    },
    "state-handle": { title: "State handle", meaning: "A handle that a tool returned works on a new connection." },
    "input-required": {
      title: "input_required",
      meaning: "The call is repeated under a new id with the same requestState, and completes.",
      ...MODERN,
    },
    elicitation: { title: "Elicitation", meaning: "A question reaches the user, and the answer reaches the tool." },
    "elicitation-across-eras": {
      title: "Elicitation across eras",
      meaning: "With client and target in different eras, it works or fails with a clear error.",
    },
    "sampling-across-eras": {
      title: "Sampling across eras",
      meaning: "With client and target in different eras, it works or fails with a clear error.",
    },
  },
  "List caching": {
    "cache-ttl": { title: "ttlMs", meaning: "Lists state it, and are not used for longer.", ...MODERN },
    "cache-scope": { title: "cacheScope", meaning: "Lists say whether they are public or private.", ...MODERN },
    "stable-order": { title: "Stable order", meaning: "Tools come in the same order each time.", ...MODERN },
    "private-lists": { title: "Private lists", meaning: "One caller never gets another's private list.", ...MODERN },
  },
  Authorisation: {
    "token-missing": { title: "Missing token", meaning: "It is denied." },
    "token-expired": { title: "Expired token", meaning: "It is denied, and a client gets a new one." },
    "token-under-scoped": { title: "Under-scoped token", meaning: "It is denied, and a client may step up." },
    "token-wrong-issuer": { title: "Token of another issuer", meaning: "It is denied." },
    "invalid-iss": { title: "Invalid iss", meaning: "The client rejects an authorisation response with another iss." },
    "credential-reuse": { title: "Credential reuse", meaning: "Credentials of one issuer are never sent to another." },
  },
  Extensions: {
    tasks: { title: "Tasks", meaning: "A task is started, polled and cancelled.", ...MODERN },
    "tasks-fallback": { title: "Without Tasks", meaning: "Calls work where the other side lacks it.", ...MODERN },
    apps: { title: "Apps", meaning: "A tool's interface is shown." },
    "apps-fallback": { title: "Without Apps", meaning: "Calls work where the other side lacks it." },
    "auth-extensions": {
      title: "Authorisation extensions",
      meaning: "Client credentials or enterprise-managed authorisation gets a token that works.",
    },
    "auth-extensions-fallback": {
      title: "Without authorisation extensions",
      meaning: "Calls work where the other side lacks them.",
    },
  },
} satisfies Record<string, Record<string, Omit<Scenario, "id" | "group">>>;

export type BuiltIn = { [Group in keyof typeof GROUPS]: keyof (typeof GROUPS)[Group] }[keyof typeof GROUPS];

export const BUILT_IN: Scenario[] = Object.entries(GROUPS).flatMap(([group, scenarios]) =>
  Object.entries<Omit<Scenario, "id" | "group">>(scenarios).map(([id, scenario]) => ({ id, group, ...scenario })),
);

export const appliesTo = ({ since }: Pick<Scenario, "since">, version: string): boolean => !isNewer(since, version);

export const essentialsOf = (subject: Subject, version: string): string[] =>
  BUILT_IN.filter((each) => each.essentialFor?.includes(subject) && appliesTo(each, version)).map(({ id }) => id);
