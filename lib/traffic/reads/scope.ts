import type { z } from "zod";
import { Refusal } from "@/lib/base/errors";
import { ceilTo, DAY, HOUR, type Range } from "@/lib/base/time";
import { clientsLabelled } from "@/lib/clients/read.sql";
import { findGateway } from "@/lib/gateways/find";
import type { Kinds, Outcome } from "../rollups/dimensions";
import { readTotals } from "../rollups/read";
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
  /** The one client that is wanted. */
  clientId?: number;
  hasClient(clientId: number): boolean;
}

const clamp = (time: number): number => Math.min(Math.max(time, EARLIEST_TIME), LATEST_TIME);

export function rangeOf({ to = ceilTo(Date.now(), HOUR), from = to - 30 * DAY }: Partial<Range>): Range {
  if (from > to) throw new Refusal("invalid", "from must not be later than to.");
  return { from: clamp(from), to: clamp(to) };
}

/** Each client's value of that label, which is empty if it has none. */
export async function labelsNamed(name: string): Promise<(clientId: number) => string> {
  const values = new Map((await clientsLabelled(name)).map(({ id, labels }) => [id, labels[name]]));
  return (clientId) => values.get(clientId) ?? "";
}

async function labelTest(label: string | undefined): Promise<(clientId: number) => boolean> {
  if (label === undefined) return () => true;
  const name = label.slice(0, label.indexOf("="));
  const [labelOf, wanted] = [await labelsNamed(name), label.slice(name.length + 1)];
  return (clientId) => labelOf(clientId) === wanted;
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
    clientId: filter.client,
    hasClient: (clientId) => (filter.client === undefined || filter.client === clientId) && hasLabel(clientId),
  };
}

export const isInScope = ({ value: wanted, hasClient }: Scope, clientId: number, value: string): boolean =>
  (wanted === undefined || value === wanted) && hasClient(clientId);

export const inScope = <Kind>(scope: Scope, cells: Cell<Kind>[]): Cell<Kind>[] =>
  cells.filter(({ clientId, value }) => isInScope(scope, clientId, value));

/** A connection has no method or tool. */
export const hasFindings = ({ dimension }: Scope): boolean => dimension === "build";

export interface ScopedCells {
  outcomes: Cell<Outcome>[];
  findings: Cell<Kinds["finding"]>[];
}

export async function readScope(scope: Scope): Promise<ScopedCells> {
  const { gatewayKey, dimension, range, clientId } = scope;
  const cells = await readTotals(gatewayKey, [dimension, "finding"], range, clientId);
  return {
    outcomes: inScope(scope, cells[dimension]),
    findings: hasFindings(scope) ? inScope(scope, cells.finding) : [],
  };
}
