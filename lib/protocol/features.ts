export interface Deprecation {
  title: string;
  /** The first day on which a revision may drop it. */
  earliestRemoval: string;
  instead: string;
}

export const DEPRECATED_FEATURES = {
  roots: { title: "Roots", earliestRemoval: "2027-07-28", instead: "Pass paths as tool arguments or resource URIs." },
  sampling: { title: "Sampling", earliestRemoval: "2027-07-28", instead: "Let the server call a model itself." },
  logging: { title: "Logging", earliestRemoval: "2027-07-28", instead: "Use OpenTelemetry." },
  "http-sse": { title: "HTTP+SSE transport", earliestRemoval: "2026-09-03", instead: "Use Streamable HTTP." },
  "tasks-2025": {
    title: "2025 Tasks API",
    earliestRemoval: "2026-07-28",
    instead: "Use the io.modelcontextprotocol/tasks extension: 2026-07-28 has no tasks/list or tasks/result.",
  },
} as const satisfies Record<string, Deprecation>;

export type DeprecatedFeature = keyof typeof DEPRECATED_FEATURES;

export const FEATURE_OF_CAPABILITY: ReadonlyMap<string, DeprecatedFeature> = new Map([
  ["roots", "roots"],
  ["sampling", "sampling"],
  ["tasks", "tasks-2025"],
]);

export const FEATURE_OF_METHOD: ReadonlyMap<string, DeprecatedFeature> = new Map([
  ["logging/setLevel", "logging"],
  ["notifications/roots/list_changed", "roots"],
  ["tasks/list", "tasks-2025"],
  ["tasks/result", "tasks-2025"],
]);

/** A feature is a deprecated one by its name, or a declared extension behind this prefix. */
export const EXTENSION_PREFIX = "extension:";
