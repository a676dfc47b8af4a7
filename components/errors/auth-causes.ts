const TITLES: Record<string, string> = {
  missingToken: "No token",
  invalidToken: "Invalid token",
  expiredToken: "Expired token",
  insufficientScope: "Too little scope",
  policyDenied: "Denied by policy",
  wafBlocked: "Blocked by WAF",
  unauthenticated: "401, no reason logged",
  forbidden: "403, no reason logged",
};

export const causeInWords = (cause: string): string => (Object.hasOwn(TITLES, cause) && TITLES[cause]) || cause;
