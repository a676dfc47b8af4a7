import { sum, unique } from "@/lib/base/collections";
import { DAY, iso } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import type { Client } from "@/lib/clients/schemas";
import { byNewest, isLegacy, isModern } from "@/lib/protocol/versions";
import type { Outcome } from "../rollups/dimensions";
import { readTotals } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { ClientRow, Summary } from "../schemas";
import { CLIENT_GROUPS, type ClientGroup, FINDING_KINDS } from "../vocabulary";
import { figuresOf, groupCells, isUse, latest } from "./figures";
import { type Filter, hasFindings, readScope, type ScopedCells, scopeOf } from "./scope";
import { coverageOf } from "./sources";

const MAX_CLIENTS = 1000;
const MAX_BUILDS = 10;

export function groupOf(outcomes: Cell<Outcome>[]): ClientGroup {
  const modern = latest(outcomes, (kind) => kind.role === "working" && isModern(kind.version));
  const legacy = latest(outcomes, (kind) => isUse(kind) && isLegacy(kind.version));
  if (modern && (!legacy || legacy.last < modern.last - DAY)) return "modern";
  return legacy && !outcomes.some(({ kind }) => isModern(kind.version)) ? "legacyOnly" : "uncertain";
}

function lastNegotiatedIn(outcomes: Cell<Outcome>[]): string | null {
  const handshake = latest(outcomes, (kind) => kind.role === "negotiated" && !isModern(kind.version));
  const modern = latest(outcomes, (kind) => kind.role !== "other" && isModern(kind.version));
  // In a tie the handshake came second.
  return (modern && modern.last > (handshake?.last ?? 0) ? modern : handshake)?.kind.version ?? null;
}

function rowOf(client: Client, cells: ScopedCells, valuesAreBuilds: boolean): ClientRow {
  const { outcomes, findings } = cells;
  const builds = new Map<string, number>();
  if (valuesAreBuilds)
    for (const { value, last } of outcomes) if (value && last > (builds.get(value) ?? 0)) builds.set(value, last);
  const worked = latest(outcomes, ({ role }) => role === "working");
  const lastFindingAt: ClientRow["lastFindingAt"] = {};
  for (const kind of FINDING_KINDS) {
    const cell = latest(findings, (finding) => finding.kind === kind);
    if (cell) lastFindingAt[kind] = iso(cell.last);
  }
  // Not by spreading, which is many times slower for a second object.
  return Object.assign(figuresOf(cells), client, {
    group: groupOf(outcomes),
    builds: [...builds]
      .sort(([, a], [, b]) => b - a)
      .slice(0, MAX_BUILDS)
      .map(([build]) => build),
    lastNegotiated: lastNegotiatedIn(outcomes),
    lastSeen: iso((latest(outcomes) ?? latest(findings))?.last ?? 0),
    lastWorkedAt: worked ? iso(worked.last) : null,
    lastFindingAt,
  });
}

function countClients(perClient: ScopedCells[]): Summary["clientCounts"] {
  const groups = perClient.map(({ outcomes }) => groupOf(outcomes));
  return Object.fromEntries([
    ["all", perClient.length],
    ...CLIENT_GROUPS.map((group) => [group, groups.filter((each) => each === group).length]),
    ...FINDING_KINDS.map((kind) => [
      kind,
      perClient.filter(({ findings }) => findings.some((cell) => cell.kind.kind === kind)).length,
    ]),
  ]);
}

function versionsInUse(outcomes: Cell<Outcome>[]): Summary["versions"] {
  return [
    ...Map.groupBy(
      outcomes.filter(({ kind }) => isUse(kind)),
      ({ kind }) => kind.version,
    ),
  ]
    .map(([version, cells]) => ({
      version,
      clients: unique(cells.map(({ clientId }) => clientId)).length,
      lastUsedAt: iso(latest(cells)?.last ?? 0),
    }))
    .sort((a, b) => byNewest(a.version, b.version));
}

export async function summarise(gatewayId: string, filter: Filter): Promise<Summary> {
  const scope = await scopeOf(gatewayId, filter);
  const [cells, { source }] = await Promise.all([
    readScope(scope),
    readTotals(scope.gatewayKey, ["source"], scope.range),
  ]);
  const perClient = [...groupCells(cells, ({ clientId }) => clientId)]
    .map(([id, own]) => ({ id, own, requests: sum(own.outcomes.map(({ count }) => count)) }))
    .sort((a, b) => b.requests - a.requests || a.id - b.id);
  const shown = perClient.slice(0, MAX_CLIENTS);
  // A client that calls once a month is as blocked as a busy one.
  const troubled = perClient
    .slice(MAX_CLIENTS)
    .filter(({ own }) => own.findings.some(({ kind }) => kind.kind !== "fallback"))
    .slice(0, MAX_CLIENTS);
  const clients = await clientsById([...shown, ...troubled].map(({ id }) => id));
  const rowsOf = (some: typeof perClient): ClientRow[] =>
    some.flatMap(({ id, own }) => {
      const client = clients.get(id);
      return client ? rowOf(client, own, scope.dimension === "build") : [];
    });

  return {
    from: iso(scope.range.from),
    to: iso(scope.range.to),
    ...figuresOf(cells),
    clients: rowsOf(shown),
    moreClients: rowsOf(troubled),
    clientCounts: countClients(perClient.map(({ own }) => own)),
    withoutFindings: !hasFindings(scope),
    versions: versionsInUse(cells.outcomes),
    coverage: coverageOf(source),
  };
}
