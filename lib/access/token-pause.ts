import { settings } from "@/lib/base/settings";
import { DAY } from "@/lib/base/time";
import type { TokenScope } from "./schemas";

/**
 * The identity provider does not tell when it removes someone, so their tokens work only for a while after it last
 * confirmed them. Those that send records go on: they show nothing, and pausing them would lose traffic.
 * @param confirmedAt The owner's last single sign-on, if that is how they sign in.
 */
export const pausesAt = (scope: TokenScope, confirmedAt: number | null): number | null =>
  confirmedAt === null || scope === "ingest" ? null : confirmedAt + settings().ERAWATCH_OIDC_TOKEN_DAYS * DAY;
