import { groupBy, unique } from "@/lib/base/collections";
import { isBehind } from "@/lib/base/outbox";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { pool } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, HOUR, type Range, SECOND } from "@/lib/base/time";
import { declarationsOn } from "@/lib/clients/declarations";
import { clientsById, mergedAmong } from "@/lib/clients/read.sql";
import type { Client } from "@/lib/clients/schemas";
import { type GatewayRef, type Revision, revisionsOf } from "@/lib/gateways/find";
import { DEFAULT_QUIET_HOURS } from "@/lib/gateways/schemas";
import { currentRevision } from "@/lib/gateways/version-diff";
import { settle } from "@/lib/traffic/append";
import { blockedHandshakesIn } from "@/lib/traffic/connections/findings.sql";
import { vouchedRanges } from "@/lib/traffic/coverage.sql";
import { stepToFindGapsOf, vouchedBy } from "@/lib/traffic/gaps";
import { rangeOf } from "@/lib/traffic/reads/scope";
import { type Kinds, splitUsage } from "@/lib/traffic/rollups/dimensions";
import { readCells } from "@/lib/traffic/rollups/read";
import type { Cell } from "@/lib/traffic/rollups/tally";
import { OTHERS } from "@/lib/traffic/vocabulary";
import { type UsageCell, usesAmong } from "./uses";

/** Long enough to see monthly jobs. */
export const WINDOW: number = 35 * DAY;
/** Gaps between uses matter from 12 hours on, so none may hide in a cell. */
const USAGE_STEP = 6 * HOUR;

/** All that a verdict rests on, whatever the list. */
export interface Observations {
  window: Range;
  current: Revision | undefined;
  quietHours: number;
  usage: UsageCell[];
  uses: UsageCell[];
  usesByClient: Map<number, UsageCell[]>;
  /** Working calls whose version is less than certain, and will stay so. */
  vague: UsageCell[];
  findings: Cell<Kinds["finding"]>[];
  findingsByClient: Map<number, Cell<Kinds["finding"]>[]>;
  vouched: Range[];
  declared: { clientId: number; caller: string | null; cadence: string | null }[];
  clients: Map<number, Client>;
  mergedClientIds: Set<number>;
}

const isVague = ({ kind: { basis, version } }: UsageCell): boolean =>
  (basis !== "stated" && basis !== "assumed") || version === OTHERS;

/**
 * Polled sources deliver a request's records minutes apart. Until the one with its caller or its header is due, the
 * request has not fully arrived; judging it half-seen would keep every busy gateway `unknown` for ever.
 */
function stillArriving(
  polled: string[],
  now: number,
): Record<"awaitsCaller" | "awaitsVersion", (cell: UsageCell) => boolean> {
  const completeUntil = now - settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const isPolled = (...kinds: string[]): boolean => polled.length > 1 && kinds.some((kind) => polled.includes(kind));
  return {
    awaitsCaller: ({ first, value }) =>
      first > completeUntil && isPolled("cloudtrail") && splitUsage(value).caller === "",
    awaitsVersion: ({ first, kind }) =>
      first > completeUntil && (isPolled("waf") || (kind.basis === "none" && isPolled("application"))),
  };
}

/** Without a range: the last 35 days at least, up to now. Waits for records that are stored and not yet counted. */
export async function observe({ key, quietHours }: GatewayRef, given: Partial<Range> = {}): Promise<Observations> {
  if (await isBehind(pool(), key)) await settle([key]);
  const now = Date.now();
  const to = given.to ?? now;
  const window = rangeOf({ from: given.from ?? floorTo(to - WINDOW, HOUR), to });
  // Reading on to the end of the hour spares counting part of one, and takes in records from a clock that runs ahead.
  const read = given.to === undefined ? { ...window, to: ceilTo(now, HOUR) } : window;

  const [{ usage }, { source }, { finding }, blocked, declaredRanges, declared, revisions, polled] = await Promise.all([
    readCells(key, ["usage"], read, USAGE_STEP),
    readCells(key, ["source"], read, stepToFindGapsOf(Math.min(quietHours, DEFAULT_QUIET_HOURS) * HOUR)),
    readCells(key, ["finding"], read),
    blockedHandshakesIn(pool(), key, read, USAGE_STEP),
    vouchedRanges(pool(), key, window),
    declarationsOn(key),
    revisionsOf(pool(), key),
    prisma().logSource.findMany({ where: { gatewayKey: key, failure: null }, select: { kind: true } }),
  ]);
  const clientIds = unique([
    ...unique(usage.map(({ clientId }) => clientId)),
    ...[...finding, ...declared].map(({ clientId }) => clientId),
  ]);
  const [clients, merged] = await Promise.all([clientsById(clientIds), mergedAmong(clientIds)]);
  const { awaitsCaller, awaitsVersion } = stillArriving(
    polled.map(({ kind }) => kind),
    now,
  );
  const uses = usesAmong(usage, blocked, USAGE_STEP).filter((cell) => !awaitsCaller(cell));
  return {
    window,
    current: currentRevision(revisions, now),
    quietHours,
    usage,
    uses,
    usesByClient: groupBy(uses, ({ clientId }) => clientId),
    vague: uses.filter((cell) => cell.kind.role === "working" && isVague(cell) && !awaitsVersion(cell)),
    findings: finding,
    findingsByClient: groupBy(finding, ({ clientId }) => clientId),
    vouched: [...vouchedBy(source), ...declaredRanges],
    declared,
    clients,
    mergedClientIds: new Set(merged.map(({ id }) => id)),
  };
}
