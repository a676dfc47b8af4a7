import { unique } from "@/lib/base/collections";
import { prisma } from "@/lib/base/prisma";
import { settings } from "@/lib/base/settings";
import { pool } from "@/lib/base/sql";
import { DAY, HOUR, hourOf, SECOND } from "@/lib/base/time";
import { type LightRow, latestChanges } from "@/lib/changes/store";
import { clientsById } from "@/lib/clients/read.sql";
import type { Client } from "@/lib/clients/schemas";
import { type GatewayRef, revisionsOf } from "@/lib/gateways/find";
import { currentRevision } from "@/lib/gateways/version-diff";
import type { Outcome } from "@/lib/traffic/rollups/dimensions";
import { type CellsOf, readCells } from "@/lib/traffic/rollups/read";
import type { Cell } from "@/lib/traffic/rollups/tally";
import type { AlertSettings } from "../schemas";
import { settingsOf } from "../settings";
import { type Heard, updateHeard } from "./heard";

/** How long an alert about an event, rather than a state, stays open at most. */
export const WEEK: number = 7 * DAY;

/** Something that is the case. Its alert is open for as long as a rule returns it. */
export interface Condition {
  subject: string;
  title: string;
  text: string;
  path: string;
  clientId?: number;
  /** It keeps an alert open but opens none, which is why a backfill pages nobody. */
  isOldNews?: boolean;
}

export type Rule = (situation: Situation) => Condition[] | Promise<Condition[]>;

/** What several rules need, read once. */
export interface Situation {
  gateway: GatewayRef;
  thresholds: AlertSettings;
  now: number;
  /** Later records may still be on their way. */
  completeUntil: number;
  /** What happened before this is old news. */
  newsSince: number;
  served: string[] | undefined;
  /** The last 24 hours, by the hour. */
  today: CellsOf<"build" | "finding" | "source">;
  outcomesByClient: Map<number, Cell<Outcome>[]>;
  clients: Map<number, Client>;
  /** The latest, newest first. */
  changes: LightRow[];
  heard: Heard;
}

export async function situationOf(gateway: GatewayRef, now: number): Promise<Situation> {
  const gatewayKey = gateway.key;
  // Whole hours come from rollups, where part of one would be counted from its requests.
  const hours = { from: hourOf(now) - DAY, to: hourOf(now) + HOUR };
  const [thresholds, revisions, today, changes, monitor] = await Promise.all([
    settingsOf(gatewayKey),
    revisionsOf(pool(), gatewayKey),
    readCells(gatewayKey, ["build", "finding", "source"], hours, HOUR),
    latestChanges(gatewayKey),
    prisma().alertMonitor.findUnique({ where: { gatewayKey } }),
  ]);
  const completeUntil = now - settings().ERAWATCH_LATE_RECORD_SECONDS * SECOND;
  const newsSince = completeUntil - HOUR;
  return {
    gateway,
    thresholds,
    now,
    completeUntil,
    newsSince,
    served: currentRevision(revisions, now)?.supportedVersions,
    today,
    outcomesByClient: Map.groupBy(today.build, ({ clientId }) => clientId),
    clients: await clientsById(unique([...today.build, ...today.finding].map(({ clientId }) => clientId))),
    changes,
    heard: updateHeard((monitor?.heard ?? {}) as Heard, today.source, newsSince),
  };
}

export function mayFallBack({ clients, now }: Situation, clientId: number): boolean {
  const approved = clients.get(clientId)?.approvedFallback;
  return approved != null && now < Date.parse(approved.reviewAt);
}
