import { sum } from "@/lib/base/collections";
import { formatMinute, plural } from "@/lib/base/format";
import { DAY, HOUR, iso, type Range } from "@/lib/base/time";
import { clientTitle } from "@/lib/clients/schemas";
import { HEADERLESS_VERSION, isLegacy, LEGACY_ERA, UNKNOWN_VERSION } from "@/lib/protocol/versions";
import { gapsIn } from "@/lib/traffic/gaps";
import { latest } from "@/lib/traffic/reads/figures";
import { BLIND_SPOTS } from "@/lib/traffic/source-kinds";
import { OTHERS } from "@/lib/traffic/vocabulary";
import type { Reason } from "../schemas";
import type { Observations } from "./observations";
import type { UsageCell } from "./usage";

const SHORTEST_WINDOW = 7 * DAY;

const doubt = (key: string, text: string, remedy: string, more: Partial<Reason> = {}): Reason => ({
  key,
  level: "unknown",
  text,
  remedy,
  safeFrom: null,
  requests: null,
  ...more,
});

/** When something that happened then has left a window of this length. */
export const agesOutAt = (time: number, { from, to }: Range): number => time + (to - from);

/** Working calls whose version is not known well enough for this removal. */
function doubtsOfVersions({ vague, window }: Observations, removed: string[], remaining: string[]): Reason[] {
  const reasons: Reason[] = [];
  function consider(
    key: string,
    matches: (kind: UsageCell["kind"]) => boolean,
    describe: (calls: string) => string,
    more: Partial<Reason> = {},
  ): void {
    const cells = vague.filter(({ kind }) => matches(kind));
    const last = latest(cells);
    if (!last) return;
    const calls = plural(sum(cells.map(({ count }) => count)), "working call");
    const remedy = `${BLIND_SPOTS.headers.remedy} Logs that reach back over the window settle it at once.`;
    reasons.push(
      doubt(key, describe(calls), remedy, {
        safeFrom: iso(agesOutAt(last.last, window)),
        requests: { version: last.kind.version },
        ...more,
      }),
    );
  }

  if (removed.some(isLegacy)) {
    const isEra = ({ version }: UsageCell["kind"]): boolean => version === LEGACY_ERA;
    if (remaining.some(isLegacy))
      consider(
        "era-calls",
        isEra,
        (calls) => `${calls} used a legacy version that no source names, perhaps a removed one.`,
      );
    else
      consider("era-calls", isEra, (calls) => `${calls} used a legacy version, and none remains.`, {
        level: "unsafe",
        remedy: `Move those clients to a modern version. ${BLIND_SPOTS.caller.remedy}`,
      });
  }
  if (removed.length > 0) {
    consider(
      "unknown-calls",
      ({ version }) => version === UNKNOWN_VERSION || version === OTHERS,
      (calls) => `${calls} used a version that no source shows.`,
    );
  }
  if (removed.includes(HEADERLESS_VERSION)) {
    consider(
      "unseen-headers",
      ({ basis }) => basis === "inferred",
      (calls) =>
        `No source shows the header of ${calls}. A call without one is served as ${HEADERLESS_VERSION}, whatever its handshake said.`,
    );
  }
  return reasons;
}

function doubtsOfDeclared({ declared, usesByClient, clients }: Observations): Reason[] {
  const unseen = declared.filter(
    ({ clientId, caller }) => !usesByClient.get(clientId)?.some((use) => caller === null || use.caller === caller),
  );
  return [...new Map(unseen.map((declaration) => [declaration.clientId, declaration])).values()].map(
    ({ clientId, caller, cadence }) => {
      const title = clientTitle({ name: clients.get(clientId)?.name ?? "", caller });
      return doubt(
        `declared:${clientId}`,
        `${title} is declared${cadence ? `, to call ${cadence},` : ""} and has not been seen in the window.`,
        "Have its owner run it once, or remove the declaration.",
        { requests: { client: clientId } },
      );
    },
  );
}

export const gapsOf = ({ window, vouched }: Observations, quietHours: number): Range[] =>
  gapsIn(window, vouched, quietHours * HOUR);

function doubtOfGap(gap: Range, { window, quietHours }: Observations): Reason {
  // The window moves on, so a gap is named by the end of it that does not.
  const key =
    gap.to < window.to ? `gap:until:${iso(gap.to)}` : gap.from > window.from ? `gap:since:${iso(gap.from)}` : "gap:all";
  return doubt(
    key,
    `No source vouches for ${formatMinute(gap.from)} to ${formatMinute(gap.to)} UTC.`,
    "Upload the logs of that time. If nobody called, declare the range that the upload covers.",
    { safeFrom: iso(agesOutAt(gap.to - quietHours * HOUR, window)) },
  );
}

/** Every way in which the data falls short of excluding harm. */
export function doubtsOf(observed: Observations, removed: string[], remaining: string[]): Reason[] {
  const { window, totals } = observed;
  const reasons = [
    ...doubtsOfVersions(observed, removed, remaining),
    ...(removed.length > 0 ? doubtsOfDeclared(observed) : []),
  ];
  if (!totals.some(({ kind }) => kind.role === "working")) {
    reasons.push(
      doubt(
        "no-calls",
        "There is no working call in the window.",
        "Upload or poll the gateway's application logs, spans or CloudTrail events.",
      ),
    );
  }
  if (window.to - window.from < SHORTEST_WINDOW) {
    reasons.push(
      doubt("short-window", "The window is under 7 days, too short to see weekly jobs.", "Check a longer one."),
    );
  }
  return [...reasons, ...gapsOf(observed, observed.quietHours).map((gap) => doubtOfGap(gap, observed))];
}
