import { unique } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { pool } from "@/lib/base/sql";
import { DAY, floorTo, HOUR, hourOf, type Range, within } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { CALL_TOOL } from "@/lib/protocol/methods";
import { readFolded } from "../blocks/blocks.sql";
import type { Outcome } from "../rollups/dimensions";
import { readCells } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { getTrace, listRequests } from "../schemas";
import { EARLIEST_TIME, LATEST_TIME } from "../sighting";
import { type Counted, countedInOrder, toRows } from "./request-rows";
import { inScope, type Scope, scopeOf } from "./scope";

type Query = Parsed<typeof listRequests>["query"];

const MAX_TRACE_REQUESTS = 1000;

const hasOutcome = ({ version, role, fault }: Query, outcome: Outcome): boolean =>
  (version === undefined || outcome.version === version) &&
  (role === undefined || outcome.role === role) &&
  (fault === undefined || outcome.fault === fault);

function matches(scope: Scope, query: Query, { sighting: { time, facts }, attribution }: Counted): boolean {
  const values = { build: attribution.build ?? "", method: facts.method ?? facts.verb ?? "", tool: facts.tool };
  return (
    within(time, scope.range) &&
    scope.hasClient(attribution.clientId) &&
    hasOutcome(query, attribution) &&
    (scope.value === undefined || values[scope.dimension] === scope.value) &&
    (query.connection === undefined || attribution.connectionId === query.connection)
  );
}

/** The hours in which the rollups show a match, newest first, so that no other hour's requests are read. */
async function* hoursWithMatches(
  scope: Scope,
  query: Query,
  until: number,
): AsyncGenerator<Range & { clientIds: number[] }> {
  const cellsIn = async (range: Range, step: number): Promise<Cell<Outcome>[]> => {
    const cells = (await readCells(scope.gatewayKey, [scope.dimension], range, step))[scope.dimension];
    return inScope(scope, cells).filter(
      ({ kind, first, last }) => hasOutcome(query, kind) && last >= scope.range.from && first < until,
    );
  };
  const newestFirst = (cells: Cell<Outcome>[], step: number): number[] =>
    unique(cells.map(({ first }) => floorTo(first, step))).sort((a, b) => b - a);

  const days = await cellsIn({ from: floorTo(scope.range.from, DAY), to: floorTo(until, DAY) + DAY }, DAY);
  for (const day of newestFirst(days, DAY)) {
    const cells = await cellsIn({ from: day, to: day + DAY }, HOUR);
    for (const hour of newestFirst(cells, HOUR)) {
      const clientIds = unique(cells.filter(({ first }) => hourOf(first) === hour).map(({ clientId }) => clientId));
      yield { from: hour, to: hour + HOUR, clientIds };
    }
  }
}

/** By request id or trace id, over all time, oldest first. */
async function findById(gatewayId: string, id: string): Promise<Counted[]> {
  const { key } = await findGateway(gatewayId);
  const candidates = await readFolded(pool(), key, { from: EARLIEST_TIME, to: LATEST_TIME, id });
  const lowerCase = id.toLowerCase();
  return countedInOrder(
    candidates,
    ({ sighting }) => [id, lowerCase].includes(sighting.requestId) || sighting.traceId === lowerCase,
  );
}

export async function findRequests(gatewayId: string, query: Query): Promise<Reply<typeof listRequests>> {
  const { id, cursor, limit } = query;
  const cursorTime = cursor === undefined ? undefined : Number.parseInt(cursor, 10);
  const cursorOf = ({ sighting }: Counted): string => `${sighting.time}_${sighting.requestId}`;
  const pastCursor = (newestFirst: Counted[]): Counted[] =>
    newestFirst.slice(newestFirst.findIndex((request) => cursorOf(request) === cursor) + 1);

  let found: Counted[] = [];
  if (id !== undefined) {
    found = pastCursor((await findById(gatewayId, id)).reverse());
  } else {
    const scope = await scopeOf(gatewayId, query);
    const until = Math.min(scope.range.to, cursorTime === undefined ? LATEST_TIME : hourOf(cursorTime) + HOUR);
    for await (const hour of hoursWithMatches(scope, query, until)) {
      const requests = await readFolded(pool(), scope.gatewayKey, hour);
      found = found.concat(pastCursor(countedInOrder(requests, (request) => matches(scope, query, request)).reverse()));
      if (found.length > limit) break;
    }
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { requests: await toRows(found.slice(0, limit)), nextCursor: last ? cursorOf(last) : null };
}

export async function trace(gatewayId: string, traceId: string): Promise<Reply<typeof getTrace>> {
  const found = await findById(gatewayId, traceId);
  const unanswered = new Map<string | null, string>();
  const requests = (await toRows(found.slice(0, MAX_TRACE_REQUESTS))).map((row) => {
    if (row.method !== CALL_TOOL) return { ...row, mayRepeat: null };
    const mayRepeat = unanswered.get(row.tool) ?? null;
    // A call that was turned away had no side effect, and cannot have repeated one.
    if (row.fault !== null) return { ...row, mayRepeat: null };
    if (row.answerSeen) unanswered.delete(row.tool);
    else unanswered.set(row.tool, row.id);
    return { ...row, mayRepeat };
  });
  return { total: found.length, requests };
}
