/** Worst first: where one run checks a scenario several times, the first of these stands. */
export const OUTCOMES = ["failed", "notTestable", "passed", "skipped"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const STATUSES = ["passed", "failed", "partly", "stale", "untested"] as const;
export type Status = (typeof STATUSES)[number];

export const PATHS = ["client", "gateway", "whole"] as const;
export type Path = (typeof PATHS)[number];

export const ORIGINS = ["observed", "imported", "selfReported"] as const;
export type Origin = (typeof ORIGINS)[number];

export const WAYS = ["probe", "clientTest", "traffic", "conformance", "junit", "form", "csv"] as const;
export type Way = (typeof WAYS)[number];

export const ORIGIN_OF: Record<Way, Origin> = {
  probe: "observed",
  clientTest: "observed",
  traffic: "observed",
  conformance: "imported",
  junit: "imported",
  form: "selfReported",
  csv: "selfReported",
};

export const WORDS: Record<Outcome | Status | Origin | Path | Way, string> = {
  passed: "Passed",
  failed: "Failed",
  notTestable: "Not testable",
  skipped: "Skipped",
  partly: "Partly tested",
  stale: "Stale",
  untested: "Untested",
  observed: "Observed",
  imported: "Imported",
  selfReported: "Self-reported",
  client: "Client alone",
  gateway: "Gateway alone",
  whole: "Client through gateway to target",
  probe: "Probe",
  clientTest: "Client test",
  traffic: "Kept traffic",
  conformance: "Conformance suite",
  junit: "JUnit report",
  form: "Recorded result",
  csv: "CSV file",
};

export const BAD_TOKENS = ["expired", "underScoped", "wrongIssuer"] as const;
export const STALE_AFTER_DAYS = 90;
