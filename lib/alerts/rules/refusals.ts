import { sum } from "@/lib/base/collections";
import { formatCount, formatShare } from "@/lib/base/format";
import { HOUR, hourOf, iso } from "@/lib/base/time";
import type { Outcome } from "@/lib/traffic/rollups/dimensions";
import { readCells } from "@/lib/traffic/rollups/read";
import type { Cell } from "@/lib/traffic/rollups/tally";
import type { Fault } from "@/lib/traffic/vocabulary";
import { type Condition, mayFallBack, type Situation, WEEK } from "./situation";

const CODES: Fault[] = ["-32020", "-32022"];

interface Share {
  count: number;
  /** Of `count`: those whose sender is unknown, so that a retry would not show. */
  unfollowed: number;
  of: number;
}

const total = (cells: Cell<Outcome>[]): number => sum(cells.map(({ count }) => count));
const percent = ({ count, of }: Share): number => (of === 0 ? 0 : (100 * count) / of);

function unrecovered(situation: Situation, cells: Cell<Outcome>[], code: Fault): Share {
  const refused = cells.filter(({ kind }) => kind.fault === code);
  // The record that names a sender may come minutes after the one with the code.
  const unfollowed = total(
    refused.filter(
      ({ kind, last, clientId }) =>
        kind.recovered === undefined && last <= situation.completeUntil && !mayFallBack(situation, clientId),
    ),
  );
  return {
    count: total(refused.filter(({ kind }) => kind.recovered === false)) + unfollowed,
    unfollowed,
    of: total(cells.filter(({ kind }) => !kind.noCodes)),
  };
}

/** A rise opens the alert, and the level alone keeps it open, so that a lasting fault never becomes the norm. */
export async function refusals(situation: Situation): Promise<Condition[]> {
  const { gateway, today, now, thresholds } = situation;
  const from = hourOf(now) - HOUR;
  const recent = today.build.filter(({ first }) => first >= from);
  const high = CODES.map((code) => ({ code, share: unrecovered(situation, recent, code) })).filter(
    ({ share }) => share.count >= thresholds.minRefusals && percent(share) >= thresholds.minRefusalPercent,
  );
  if (high.length === 0) return [];

  const earlier = (await readCells(gateway.key, ["build"], { from: from - WEEK, to: from })).build;
  return high.map(({ code, share }) => {
    const usual = unrecovered(situation, earlier, code);
    const against = usual.of > 0 ? `against ${formatShare(usual.count, usual.of)} in` : "with no data for";
    const doubt = share.unfollowed > 0 ? ` For ${formatCount(share.unfollowed)}, no source would show a retry.` : "";
    return {
      subject: code,
      title: `${code} refusals are up, and retries do not recover them`,
      text: `${formatCount(share.count)} in this hour and the last: ${formatShare(share.count, share.of)} of requests, ${against} the week before.${doubt}`,
      path: `/errors?${new URLSearchParams({ from: iso(from), to: iso(from + 2 * HOUR) })}`,
      isOldNews: percent(share) < thresholds.refusalRise * percent(usual),
    };
  });
}
