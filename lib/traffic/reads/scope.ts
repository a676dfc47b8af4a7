import type { z } from "zod";
import { Refusal } from "@/lib/base/errors";
import { ceilTo, DAY, HOUR, type Range } from "@/lib/base/time";
import { clientsLabelled } from "@/lib/clients/read.sql";
import { findGateway } from "@/lib/gateways/find";
import type { Kinds, Outcome } from "../rollups/dimensions";
import { readCells, readTotals } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { filterQuery } from "../schemas";
import { EARLIEST_TIME, LATEST_TIME } from "../sighting";

export type Filter = z.output<typeof filterQuery>;

export const OUTCOME_DIMENSIONS = ["build", "method", "tool"] as const;
export type OutcomeDimension = (typeof OUTCOME_DIMENSIONS)[number];

/** The part of a gateway's traffic that a read is about. */
export interface Scope {
  gatewayKey: number;
  quietHours: number;
  range: Range;
  /** The rollup that can answer it, and the one value of it that is wanted. */
  dimension: OutcomeDimension;
  value?: string;
  hasClient(clientId: number): boolean;
}

const clamp = (time: number): number => Math.min(Math.max(time, EARLIEST_TIME), LATEST_TIME);

export function rangeOf({ to = ceilTo(Date.now(), HOUR), from = to - 30 * DAY }: Partial<Range>): Range {
  if (from > to) throw new Refusal("invalid", "from must not be later than to.");
  return { from: clamp(from), to: clamp(to) };
}

async function labelTest(label: string | undefined): Promise<(clientId: number) => boolean> {
  if (label === undefined) return () => true;
  const name = label.slice(0, label.indexOf("="));
  const wanted = label.slice(name.length + 1);
  const values = new Map((await clientsLabelled(name)).map(({ id, labels }) => [id, labels[name]]));
  return (clientId) => (values.get(clientId) ?? "") === wanted;
}

/** @param by A dimension that the read needs for itself. */
export async function scopeOf(gatewayId: string, filter: Filter, by?: OutcomeDimension): Promise<Scope> {
  const [dimension = "build", ...others] = OUTCOME_DIMENSIONS.filter(
    (name) => filter[name] !== undefined || name === by,
  );
  if (others.length > 0)
    throw new Refusal("invalid", `Figures are kept by ${dimension} or by ${others.join(" or ")}, not by both at once.`);
  const [{ key, quietHours }, hasLabel] = await Promise.all([findGateway(gatewayId), labelTest(filter.label)]);
  return {
    gatewayKey: key,
    quietHours,
    range: rangeOf(filter),
    dimension,
    value: filter[dimension],
    hasClient: (clientId) => (filter.client === undefined || filter.client === clientId) && hasLabel(clientId),
  };
}

export const inScope = <Kind>({ value, hasClient }: Scope, cells: Cell<Kind>[]): Cell<Kind>[] =>
  cells.filter((cell) => (value === undefined || cell.value === value) && hasClient(cell.clientId));

export interface ScopedCells {
  outcomes: Cell<Outcome>[];
  /** Empty for a method or a tool, since a connection has neither. */
  findings: Cell<Kinds["finding"]>[];
}

/** By steps of that length, or else as totals. */
export async function readScope(
  scope: Scope,
  step?: number,
): Promise<ScopedCells & { sources: Cell<Kinds["source"]>[] }> {
  const { gatewayKey, dimension, range } = scope;
  const dimensions = [dimension, "finding" as const, "source" as const];
  const cells = await (step
    ? readCells(gatewayKey, dimensions, range, step)
    : readTotals(gatewayKey, dimensions, range));
  return {
    outcomes: inScope(scope, cells[scope.dimension]),
    findings: scope.dimension === "build" ? inScope(scope, cells.finding) : [],
    sources: cells.source,
  };
}
