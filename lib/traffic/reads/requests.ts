import { unique } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { pool } from "@/lib/base/sql";
import { ceilTo, DAY, floorTo, iso, type Range, SECOND, within } from "@/lib/base/time";
import { findGateway } from "@/lib/gateways/find";
import { CALL_TOOL } from "@/lib/protocol/methods";
import type { Folded } from "../blocks/codec";
import { blocksWithId, readFolded, readFoldedBlocks } from "../blocks/read.sql";
import { connectionsById } from "../connections/segments.sql";
import { authFailureOf } from "../outcome";
import { frozenBefore } from "../retention/horizon.sql";
import type { Outcome } from "../rollups/dimensions";
import { extentOf, readBuckets, type Span } from "../rollups/rollups.sql";
import type { getTrace, listRequests } from "../schemas";
import { finerThan } from "../slices/tiling";
import { BLOCKING_FAULTS } from "../vocabulary";
import { type Counted, countedInOrder, toRows } from "./request-rows";
import { inScope, type Scope, scopeOf } from "./scope";

type Query = Parsed<typeof listRequests>["query"];

const MAX_TRACE_REQUESTS = 1000;

const hasOutcome = ({ version, role, fault }: Query, outcome: Outcome): boolean =>
  (version === undefined || outcome.version === version) &&
  (role === undefined || outcome.role === role) &&
  (fault === undefined || (fault === "blocking" ? BLOCKING_FAULTS : [fault]).some((each) => each === outcome.fault));

function matches(scope: Scope, query: Query, { sighting: { time, facts, sender }, attribution }: Counted): boolean {
  const values = { build: attribution.build ?? "", method: facts.method ?? facts.verb ?? "", tool: facts.tool };
  return (
    within(time, scope.range) &&
    scope.hasClient(attribution.clientId) &&
    hasOutcome(query, attribution) &&
    (scope.value === undefined || values[scope.dimension] === scope.value) &&
    (query.cause === undefined || authFailureOf(facts) === query.cause) &&
    (query.issuer === undefined || (sender.issuer ?? "") === query.issuer) &&
    (query.connection === undefined || attribution.connectionId === query.connection)
  );
}

/** The slices in which the rollups show a match, newest first, so that no other slice's requests are read. */
async function* slicesWithMatches(
  scope: Scope,
  query: Query,
  span: Span,
  parent?: Range & { clientIds: number[] },
): AsyncGenerator<Range & { clientIds: number[] }> {
  const buckets = await readBuckets(pool(), scope.gatewayKey, [scope.dimension], [span]);
  if (parent && buckets.length === 0) return yield parent;
  for (const { from, to, cells } of buckets.sort((a, b) => b.from - a.from)) {
    const matching = inScope(scope, cells).filter(
      ({ kind, first, last }) => hasOutcome(query, kind) && last >= scope.range.from && first < scope.range.to,
    );
    if (matching.length === 0) continue;
    const node = { from, to, clientIds: unique(matching.map(({ clientId }) => clientId)) };
    const grain = finerThan(span.grain);
    if (grain === undefined) yield node;
    else yield* slicesWithMatches(scope, query, { from, to, grain }, node);
  }
}

/** The part of the scope that can still hold a match: not past retention, the cursor, or the connection's life. */
async function rangeToSearch({ gatewayKey, range }: Scope, { cursor, connection }: Query): Promise<Range> {
  let from = Math.max(range.from, await frozenBefore(pool(), gatewayKey));
  let to = cursor === undefined ? range.to : Math.min(range.to, floorTo(Number.parseInt(cursor, 10), SECOND) + SECOND);
  if (connection !== undefined) {
    const [whole] = await connectionsById(pool(), gatewayKey, [connection]);
    from = whole ? Math.max(from, floorTo(whole.connection.openedAt, SECOND)) : to;
    to = whole ? Math.min(to, whole.activity.lastAt + 1) : to;
  }
  return { from, to };
}

/** By request id or trace id, over all time, oldest first. */
async function findById(key: number, id: string): Promise<Counted[]> {
  const spellings = unique([id, id.toLowerCase()]);
  const blocks = (await Promise.all(spellings.map((each) => blocksWithId(pool(), key, each)))).flat();
  const hasId = ({ sighting: { requestId, traceId } }: Folded): boolean =>
    spellings.includes(requestId) || (traceId !== null && spellings.includes(traceId));
  let found: Folded[] = [];
  for (const block of new Map(blocks.map((each) => [each.id, each])).values())
    found = found.concat((await readFoldedBlocks(pool(), [block])).filter(hasId));
  return countedInOrder(found, () => true);
}

async function* newestMatches(scope: Scope, query: Query): AsyncGenerator<Counted[]> {
  const range = await rangeToSearch(scope, query);
  const narrowed = { ...scope, range };
  const extent = await extentOf(pool(), scope.gatewayKey);
  const first = Math.max(range.from, extent?.first ?? range.to);
  // A few days at first, where the matches usually are.
  let to = ceilTo(Math.min(range.to, (extent?.last ?? 0) + SECOND), DAY);
  for (let days = 1; to > first && range.from < range.to; to -= days * DAY, days = Math.min(days * 4, 64)) {
    const span = { from: Math.max(to - days * DAY, floorTo(first, DAY)), to, grain: DAY };
    for await (const slice of slicesWithMatches(narrowed, query, span)) {
      const requests = await readFolded(pool(), scope.gatewayKey, slice);
      yield countedInOrder(requests, (request) => matches(narrowed, query, request)).reverse();
    }
  }
}

export async function findRequests(gatewayId: string, query: Query): Promise<Reply<typeof listRequests>> {
  const { id, cursor, limit } = query;
  const cursorOf = ({ sighting }: Counted): string => `${sighting.time}_${sighting.requestId}`;
  const pastCursor = (newestFirst: Counted[]): Counted[] =>
    newestFirst.slice(newestFirst.findIndex((request) => cursorOf(request) === cursor) + 1);

  const { key } = await findGateway(gatewayId);
  let found: Counted[] = [];
  if (id !== undefined) {
    found = pastCursor((await findById(key, id)).reverse());
  } else {
    for await (const requests of newestMatches(await scopeOf(gatewayId, query), query)) {
      found = found.concat(pastCursor(requests));
      if (found.length > limit) break;
    }
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  const [requests, horizon] = await Promise.all([toRows(found.slice(0, limit)), frozenBefore(pool(), key)]);
  return { requests, nextCursor: last ? cursorOf(last) : null, keptFrom: horizon > 0 ? iso(horizon) : null };
}

export async function trace(gatewayId: string, traceId: string): Promise<Reply<typeof getTrace>> {
  const found = await findById((await findGateway(gatewayId)).key, traceId);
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
