import { setImmediate } from "node:timers/promises";
import { unique } from "@/lib/base/collections";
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
import { type BlockedHandshakes, blockedHandshakesIn } from "@/lib/traffic/connections/findings.sql";
import { vouchedRanges } from "@/lib/traffic/coverage.sql";
import { stepToFindGapsOf, vouchedBy } from "@/lib/traffic/gaps";
import { rangeOf } from "@/lib/traffic/reads/scope";
import { type Kinds, splitUsage } from "@/lib/traffic/rollups/dimensions";
import { readCells, readRange } from "@/lib/traffic/rollups/read";
import { type Cell, Tally } from "@/lib/traffic/rollups/tally";
import { bringUpToDate } from "@/lib/traffic/up-to-date";
import { OTHERS } from "@/lib/traffic/vocabulary";
import type { NamedClient } from "../schemas";
import { countingAsUse, USAGE_STEP, Usage, type UsageCell } from "./usage";
import { type Use, usesIn } from "./uses";

/** Long enough to see monthly jobs. */
export const WINDOW: number = 35 * DAY;
/** Other requests get a turn after so many. */
const CLIENTS_AT_A_STRETCH = 250;

/** All that a verdict rests on, whatever the list. */
export interface Observations {
  window: Range;
  current: Revision | undefined;
  quietHours: number;
  usage: Usage;
  usesByClient: Map<number, Use[]>;
  /** The uses of all clients together, by kind. */
  totals: UsageCell[];
  /** Of those, the working calls whose version is less than certain, and will stay so. */
  vague: UsageCell[];
  findings: Cell<Kinds["finding"]>[];
  findingsByClient: Map<number, Cell<Kinds["finding"]>[]>;
  vouched: Range[];
  declared: { clientId: number; caller: string | null; cadence: string | null }[];
  clients: Map<number, Client>;
  mergedClientIds: Set<number>;
}

export function named({ clients }: Pick<Observations, "clients">, id: number): NamedClient {
  const { name = "", caller = null, owner = null } = clients.get(id) ?? {};
  return { id, name, caller, owner };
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

async function summarise(
  usage: Usage,
  blocked: BlockedHandshakes[],
  { awaitsCaller, awaitsVersion }: ReturnType<typeof stillArriving>,
): Promise<Pick<Observations, "usesByClient" | "totals" | "vague">> {
  const blockedByClient = Map.groupBy(blocked, ({ clientId }) => clientId);
  const usesByClient = new Map<number, Use[]>();
  const [totals, vague] = [new Tally<Kinds["usage"]>(), new Tally<Kinds["usage"]>()];
  for (const [position, id] of usage.clientIds.entries()) {
    if ((position + 1) % CLIENTS_AT_A_STRETCH === 0) await setImmediate();
    const cells = countingAsUse(usage.cellsOf(id), blockedByClient.get(id) ?? []).filter((cell) => !awaitsCaller(cell));
    if (cells.length > 0) usesByClient.set(id, usesIn(cells));
    for (const cell of cells) {
      const { kind, first, last, count } = cell;
      totals.add(0, "", kind, first, last, count);
      if (kind.role === "working" && isVague(cell) && !awaitsVersion(cell)) vague.add(0, "", kind, first, last, count);
    }
  }
  return { usesByClient, totals: totals.cells, vague: vague.cells };
}

/** Without a range: the last 35 days at least, up to now. Waits for records that are stored and not yet counted. */
export async function observe({ key, quietHours }: GatewayRef, given: Partial<Range> = {}): Promise<Observations> {
  await bringUpToDate(key);
  const now = Date.now();
  const to = given.to ?? now;
  const window = rangeOf({ from: given.from ?? floorTo(to - WINDOW, HOUR), to });
  // Reading on to the end of the hour spares counting part of one, and takes in records from a clock that runs ahead.
  const read = given.to === undefined ? { ...window, to: ceilTo(now, HOUR) } : window;

  const [buckets, { source }, { finding }, blocked, declaredRanges, declared, revisions, polled] = await Promise.all([
    readRange(key, ["usage"], read, USAGE_STEP),
    readCells(key, ["source"], read, stepToFindGapsOf(Math.min(quietHours, DEFAULT_QUIET_HOURS) * HOUR)),
    readCells(key, ["finding"], read),
    blockedHandshakesIn(pool(), key, read, USAGE_STEP),
    vouchedRanges(pool(), key, window),
    declarationsOn(key),
    revisionsOf(pool(), key),
    prisma().logSource.findMany({ where: { gatewayKey: key, failure: null }, select: { kind: true } }),
  ]);
  const usage = new Usage(buckets);
  const clientIds = unique([...usage.clientIds, ...[...finding, ...declared].map(({ clientId }) => clientId)]);
  const [clients, merged] = await Promise.all([clientsById(clientIds), mergedAmong(clientIds)]);
  const polledKinds = polled.map(({ kind }) => kind);
  return {
    window,
    current: currentRevision(revisions, now),
    quietHours,
    usage,
    ...(await summarise(usage, blocked, stillArriving(polledKinds, now))),
    findings: finding,
    findingsByClient: Map.groupBy(finding, ({ clientId }) => clientId),
    vouched: [...vouchedBy(source), ...declaredRanges],
    declared,
    clients,
    mergedClientIds: new Set(merged.map(({ id }) => id)),
  };
}
