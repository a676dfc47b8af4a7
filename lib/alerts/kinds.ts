/** Worst first. */
export const ALERT_KINDS = [
  "failedChange",
  "blocked",
  "refusals",
  "downgrade",
  "belowExpected",
  "drift",
  "silentSource",
  "newClient",
  "expired",
  "awaitingReview",
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const SEVERITIES = ["critical", "warning", "notice"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const KINDS: Record<AlertKind, { title: string; severity: Severity; opensWhen: string }> = {
  failedChange: {
    title: "Failed change",
    severity: "critical",
    opensWhen: "A change's watch or probe fails, it cannot be applied, or it alters more than the version list.",
  },
  blocked: {
    title: "Blocked client",
    severity: "critical",
    opensWhen: "A client is turned away for its version or headers, and does not get in another way.",
  },
  refusals: {
    title: "Rise in refusals",
    severity: "critical",
    opensWhen: "-32020 or -32022 answers that no retry recovers rise above the week before.",
  },
  downgrade: {
    title: "Unexpected downgrade",
    severity: "warning",
    opensWhen: "A client settles for an older version than it could have had, with no approved fallback.",
  },
  belowExpected: {
    title: "Below expected version",
    severity: "warning",
    opensWhen: "A client uses an older version than is expected of it, with no approved fallback.",
  },
  drift: { title: "Drift", severity: "warning", opensWhen: "The version list changes outside Erawatch." },
  silentSource: {
    title: "Silent source",
    severity: "warning",
    opensWhen: "A source that delivered steadily stops, or a polled one cannot be read.",
  },
  newClient: {
    title: "New client on an old version",
    severity: "notice",
    opensWhen: "A client first appears on a version that is due for retirement.",
  },
  expired: {
    title: "Date run out",
    severity: "notice",
    opensWhen: "An approved fallback, a waiver or the gateway's review date runs out.",
  },
  awaitingReview: { title: "Awaiting review", severity: "notice", opensWhen: "A change waits for an approver." },
};
