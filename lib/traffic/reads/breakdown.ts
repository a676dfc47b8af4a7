import { compareText, itemAt, sum, unique } from "@/lib/base/collections";
import type { Parsed, Reply } from "@/lib/base/contract";
import { iso } from "@/lib/base/time";
import { clientsById } from "@/lib/clients/read.sql";
import { type Client, clientTitle } from "@/lib/clients/schemas";
import { readTotals } from "../rollups/read";
import type { Cell } from "../rollups/tally";
import type { BreakdownRow, getAuthFailures, getBreakdown } from "../schemas";
import { OTHERS } from "../vocabulary";
import { figuresOf, groupCells, latest } from "./figures";
import { type Filter, labelsNamed, OUTCOME_DIMENSIONS, readScope, type ScopedCells, scopeOf } from "./scope";

const MAX_ROWS = 200;

type Query = Parsed<typeof getBreakdown>["query"];

interface Group {
  key: string | number;
  cells: ScopedCells;
  requests: number;
  faults: number;
}

async function keyFor({ by, labelName }: Query): Promise<(cell: Cell<unknown>) => Group["key"]> {
  if (by === "label") {
    const labelOf = await labelsNamed(labelName);
    return ({ clientId }) => labelOf(clientId);
  }
  return ({ clientId, value }) => (by === "client" ? clientId : by === "build" ? `${clientId} ${value}` : value);
}

const sampleOf = ({ cells }: Group): Cell<unknown> => cells.outcomes[0] ?? itemAt(cells.findings, 0);

function headingOf(
  { by, labelName }: Query,
  group: Group,
  client: Client | undefined,
): Pick<BreakdownRow, "title" | "filter"> {
  const { clientId, value } = sampleOf(group);
  const name = client ? clientTitle(client) : "";
  switch (by) {
    case "client":
      return { title: name, filter: { client: clientId } };
    case "build":
      return { title: `${name} ${value || "(build not visible)"}`, filter: { client: clientId, build: value } };
    case "label":
      return { title: `${group.key}` || `(no ${labelName})`, filter: { label: `${labelName}=${group.key}` } };
    default:
      return { title: value || "(not visible)", filter: { [by]: value } };
  }
}

function weigh(key: Group["key"], cells: ScopedCells): Group {
  const group = { key, cells, requests: 0, faults: 0 };
  for (const { kind, count } of cells.outcomes) {
    group.requests += count;
    if (kind.fault !== undefined) group.faults += count;
  }
  return group;
}

export async function breakdown(gatewayId: string, query: Query): Promise<Reply<typeof getBreakdown>> {
  const dimension = OUTCOME_DIMENSIONS.find((name) => name === query.by);
  const [cells, keyOf] = await Promise.all([readScope(await scopeOf(gatewayId, query, dimension)), keyFor(query)]);
  const groups = Array.from(groupCells(cells, keyOf), ([key, own]) => weigh(key, own)).sort(
    (a, b) =>
      (query.rank === "faults" ? b.faults - a.faults : 0) ||
      b.requests - a.requests ||
      compareText(`${a.key}`, `${b.key}`),
  );
  const [shown, rest] = [groups.slice(0, MAX_ROWS), groups.slice(MAX_ROWS)];
  const clients = await clientsById(shown.map((group) => sampleOf(group).clientId));
  const rows = shown.map((group) =>
    Object.assign(figuresOf(group.cells), headingOf(query, group, clients.get(sampleOf(group).clientId))),
  );
  if (rest.length === 0) return { rows };
  const others = figuresOf({
    outcomes: rest.flatMap(({ cells }) => cells.outcomes),
    findings: rest.flatMap(({ cells }) => cells.findings),
  });
  return { rows: [...rows, { title: OTHERS, filter: null, ...others }] };
}

export async function authFailures(gatewayId: string, filter: Filter): Promise<Reply<typeof getAuthFailures>> {
  const { gatewayKey, range, hasClient } = await scopeOf(gatewayId, filter);
  const { auth } = await readTotals(gatewayKey, ["auth"], range);
  const groups = Map.groupBy(
    auth.filter(({ clientId }) => hasClient(clientId)),
    ({ kind, value }) => `${kind} ${value}`,
  );
  const rows = [...groups.values()].map((cells) => ({
    cause: itemAt(cells, 0).kind,
    issuer: itemAt(cells, 0).value || null,
    count: sum(cells.map(({ count }) => count)),
    clients: unique(cells.map(({ clientId }) => clientId)).length,
    lastAt: iso(latest(cells)?.last ?? 0),
  }));
  return { rows: rows.sort((a, b) => b.count - a.count) };
}
